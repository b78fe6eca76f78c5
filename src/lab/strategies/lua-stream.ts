import { decodeOrder, encodeOrder } from '../shop.js';
import type { Answer, Strategy } from '../strategy.js';
import { CONSUMERS } from '../workbench.js';

const GROUP = 'orders';

type Entry = [id: string, fields: [name: string, order: string]];

/** A script for each request, a consumer group, and a transaction for each order. */
export const luaStream: Strategy = {
  name: 'lua-stream',
  needs: ['redis'],
  uniqueBuyer: true,
  async open(bench) {
    const { redis, shop } = bench;
    const stream = bench.key('stream');
    const streamOrder = bench.script<Answer>('stream-order');
    await redis.xgroup('CREATE', stream, GROUP, '0', 'MKSTREAM').catch((error: Error) => {
      if (!error.message.startsWith('BUSYGROUP')) throw error;
    });

    bench.repeat(CONSUMERS, (job) => {
      const own = bench.connectRedis();
      const consumer = `${bench.index}-${job}`;
      return async () => {
        const reply = await own.xreadgroup('GROUP', GROUP, consumer, 'COUNT', 50, 'BLOCK', 100, 'STREAMS', stream, '>');
        const entries = (reply as [string, Entry[]][] | null)?.[0]?.[1] ?? [];
        for (const [, [, order]] of entries) {
          await shop.orderIfInStock(decodeOrder(order));
          bench.handled();
        }
        if (entries.length > 0) await own.xack(stream, GROUP, ...entries.map(([id]) => id));
      };
    });

    return {
      stock: (sale, units) => redis.set(bench.key(sale, 'stock'), units),
      async buy(click) {
        const keys = [bench.key(click.sale, 'stock'), bench.key(click.sale, 'buyers'), stream];
        return streamOrder(keys, click.buyer, encodeOrder(await bench.newOrder(click)));
      },
    };
  },
};
