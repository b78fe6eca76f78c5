import { SplitStock } from '../split-stock.js';
import type { Strategy } from '../strategy.js';

const PARTS = 16;

/** Many locks in place of one hot row. */
export const shardedLocks: Strategy = {
  name: 'sharded-locks',
  needs: ['redis'],
  uniqueBuyer: true,
  open(bench) {
    const stock = new SplitStock(bench, PARTS);
    return {
      stock: (sale, units) => stock.fill(sale, units),
      async buy(click) {
        const { sale, buyer } = click;
        if (!(await bench.redis.sadd(bench.key(sale, 'buyers'), buyer))) return 'limit_reached';
        if (!(await stock.take(sale))) return 'sold_out';
        if (await bench.shop.insert(await bench.newOrder(click))) return 'ordered';
        // Redis had lost the set of buyers, and the unique index had not.
        await stock.giveBack(sale);
        return 'limit_reached';
      },
    };
  },
};
