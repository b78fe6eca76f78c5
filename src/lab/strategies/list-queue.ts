import { POOL_SIZE } from '../../ledger/dialects/dialect.js';
import { decodeOrder, encodeOrder } from '../shop.js';
import type { Click, Strategy } from '../strategy.js';
import type { Workbench } from '../workbench.js';

/** Returns the id of the unpaid order, which only Redis has. */
async function reserve(bench: Workbench, click: Click): Promise<string | undefined> {
  const { redis, shop } = bench;
  const left = await redis.decr(bench.key(click.sale, 'stock'));
  if (left < 0) return undefined;
  const order = await bench.newOrder(click);
  await redis.hset(bench.key('unpaid'), order.id, encodeOrder(order));
  if (left === 0) await shop.query('update sales set stock = 0 where sale = ?', click.sale);
  return order.id;
}

async function pay(bench: Workbench, orderId: string): Promise<void> {
  const unpaid = bench.key('unpaid');
  await bench.shop.insert(decodeOrder(String(await bench.redis.hget(unpaid, orderId))));
  await bench.redis.hdel(unpaid, orderId);
}

/** Everyone joins a list. SQL sees an order only when it is paid, and the stock only at sell-out. */
export const listQueue: Strategy = {
  name: 'list-queue',
  needs: ['redis'],
  uniqueBuyer: true,
  open(bench) {
    const { redis } = bench;
    const queue = bench.key('queue');

    // No row is shared, so there are enough workers to keep every connection busy.
    bench.repeat(2 * POOL_SIZE, () => {
      const own = bench.connectRedis();
      return async () => {
        const popped = await own.brpop(queue, 0.1);
        if (!popped) return;
        const orderId = await reserve(bench, JSON.parse(popped[1]));
        // The lab's buyers pay at once.
        if (orderId) await pay(bench, orderId);
        bench.handled();
      };
    });

    return {
      stock: (sale, units) => redis.set(bench.key(sale, 'stock'), units),
      async buy(click) {
        if ((await redis.hincrby(bench.key(click.sale, 'times-queued'), String(click.buyer), 1)) > 1)
          return 'limit_reached';
        await redis.lpush(queue, JSON.stringify(click));
        return 'queued';
      },
    };
  },
};
