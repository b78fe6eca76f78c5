import type { Strategy } from '../strategy.js';

/** Read, check, write. Everyone who reads before the last unit's write gets a unit. */
export const unguarded: Strategy = {
  name: 'unguarded',
  needs: [],
  uniqueBuyer: false,
  open: (bench) => ({
    async buy(click) {
      const { shop } = bench;
      if ((await shop.stockOf(click.sale)) <= 0) return 'sold_out';
      if (await shop.hasOrder(click)) return 'limit_reached';
      return shop.order(await bench.newOrder(click), async (query) => {
        await query('update sales set stock = stock - 1 where sale = ?', click.sale);
        return true;
      });
    },
  }),
};
