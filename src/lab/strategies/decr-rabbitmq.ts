import { connectRabbitMq } from '../brokers.js';
import { decodeOrder, encodeOrder } from '../shop.js';
import type { Strategy } from '../strategy.js';
import { CONSUMERS } from '../workbench.js';

/** A flag in memory, DECR, a repeat check, then a durable queue whose consumer checks stock and buyer again. */
export const decrRabbitMq: Strategy = {
  name: 'decr-rabbitmq',
  needs: ['redis', 'rabbitmq'],
  uniqueBuyer: true,
  async open(bench) {
    const { redis, shop, scratch } = bench;
    const queue = scratch.name;
    const connection = await connectRabbitMq(String(scratch.rabbitmq), bench.fail);
    bench.defer(() => connection.close());
    const publisher = (await connection.createConfirmChannel()).on('error', bench.fail);

    for (let i = 0; i < CONSUMERS; i++) {
      const channel = (await connection.createChannel()).on('error', bench.fail);
      let turn: Promise<unknown> = Promise.resolve();
      await channel.prefetch(50);
      await channel.consume(queue, (message) => {
        if (!message) return bench.fail(new Error(`RabbitMQ cancelled the consumer of ${queue}`));
        const record = async () => {
          await shop.orderIfInStock(decodeOrder(message.content.toString()));
          channel.ack(message);
          bench.handled();
        };
        turn = turn.then(record).catch(bench.fail);
      });
    }

    const soldOut = new Set<number>();
    return {
      stock: (sale, units) => redis.set(bench.key(sale, 'stock'), units),
      async buy(click) {
        const { sale, buyer } = click;
        if (soldOut.has(sale)) return 'sold_out';
        const stock = bench.key(sale, 'stock');
        const isGone = (await redis.decr(stock)) < 0;
        if (isGone || !(await redis.sadd(bench.key(sale, 'buyers'), buyer))) {
          // A repeat gives its unit back, but may be too late: the flag is up, or the other buyers have left.
          const left = await redis.incr(stock);
          if (left > 0) soldOut.delete(sale);
          else if (isGone) soldOut.add(sale);
          return isGone ? 'sold_out' : 'limit_reached';
        }
        const body = Buffer.from(encodeOrder(await bench.newOrder(click)));
        return new Promise((resolve, reject) => {
          publisher.sendToQueue(queue, body, { persistent: true }, (error) =>
            error ? reject(error) : resolve('queued'),
          );
        });
      },
    };
  },
};
