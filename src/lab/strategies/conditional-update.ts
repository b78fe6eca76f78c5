import type { Strategy } from '../strategy.js';

/** `UPDATE … WHERE stock > 0`, judged by the affected rows. A unique index keeps a buyer to one order. */
export const conditionalUpdate: Strategy = {
  name: 'conditional-update',
  needs: [],
  uniqueBuyer: true,
  open: (bench) => ({
    buy: async (click) => bench.shop.orderIfInStock(await bench.newOrder(click)),
  }),
};
