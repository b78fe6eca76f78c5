import { untilDecided } from '../optimism.js';
import type { Strategy } from '../strategy.js';

/** Optimistic, with the stock as its own version. */
export const cas: Strategy = {
  name: 'cas',
  needs: [],
  uniqueBuyer: true,
  open: (bench) => ({
    async buy(click) {
      const { sale } = click;
      return bench.shop.order(await bench.newOrder(click), (query) =>
        untilDecided(async () => {
          const seen = Number((await query('select stock from sales where sale = ?', sale)).rows[0]?.stock);
          if (seen <= 0) return false;
          const swap = await query('update sales set stock = ? where sale = ? and stock = ?', seen - 1, sale, seen);
          return swap.affected === 1 || undefined;
        }),
      );
    },
  }),
};
