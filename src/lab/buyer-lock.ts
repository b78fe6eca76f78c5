import type { Seller } from './strategy.js';
import type { Workbench } from './workbench.js';

export interface BuyerLocks {
  tryLock(name: string): Promise<{ release(): unknown } | undefined>;
}

/**
 * The purchase of every strategy that locks the buyer. A conditional update guards the stock, so buyers do not wait
 * for each other's locks, and a second click is refused at once.
 */
export function sellUnderLock(bench: Workbench, locks: BuyerLocks): Seller {
  const { shop } = bench;
  return {
    async buy(click) {
      if ((await shop.stockOf(click.sale)) <= 0) return 'sold_out';
      const lock = await locks.tryLock(`${click.sale}:${click.buyer}`);
      if (!lock) return 'busy';
      try {
        if (await shop.hasOrder(click)) return 'limit_reached';
        // Awaited here: a lock released before the commit would let the next click miss this order.
        return await shop.orderIfInStock(await bench.newOrder(click));
      } finally {
        await lock.release();
      }
    },
  };
}
