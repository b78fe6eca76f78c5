import type { Strategy } from '../strategy.js';

/** Pessimistic: lock the stock row, then look at it. */
export const forUpdate: Strategy = {
  name: 'for-update',
  needs: [],
  uniqueBuyer: true,
  open: (bench) => ({
    buy: async (click) =>
      bench.shop.order(await bench.newOrder(click), async (query) => {
        const { rows } = await query('select stock from sales where sale = ? for update', click.sale);
        if (Number(rows[0]?.stock) <= 0) return false;
        await query('update sales set stock = stock - 1 where sale = ?', click.sale);
        return true;
      }),
  }),
};
