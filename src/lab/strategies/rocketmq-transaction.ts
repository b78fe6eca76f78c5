import { startClient } from '../../events/brokers/rocketmq-client.js';
import { loadRocketMq, ROCKETMQ_TOPIC as topic } from '../brokers.js';
import { decodeOrder, encodeOrder, type Order } from '../shop.js';
import type { Answer, Strategy } from '../strategy.js';
import { CONSUMERS, type Workbench } from '../workbench.js';

/** TransactionResolution in RocketMQ's protocol, which the client does not export. */
const [COMMIT, ROLLBACK] = [1, 2];
/** The shortest poll that a proxy allows by default. Closing waits for it. */
const POLL_MS = 5000;
const INVISIBLE_MS = 60_000;

/** A local transaction that has not run may still be on its way. It is barred first, so that "roll back" stays true. */
async function checkBack({ redis }: Workbench, outcomes: string, { id }: Order): Promise<number> {
  await redis.hsetnx(outcomes, id, 'busy');
  return (await redis.hget(outcomes, id)) === 'queued' ? COMMIT : ROLLBACK;
}

async function consume(bench: Workbench): Promise<void> {
  const { SimpleConsumer, options } = await loadRocketMq(String(bench.scratch.rocketmq));
  const subscriptions = new Map([[topic, bench.scratch.name]]);
  const consumer = new SimpleConsumer({ ...options, consumerGroup: topic, subscriptions, awaitDuration: POLL_MS });
  await startClient(consumer);
  bench.defer(() => consumer.shutdown());
  // Twice the others' number, since each spends part of its time on the broker.
  bench.repeat(2 * CONSUMERS, () => async () => {
    const acks: Promise<void>[] = [];
    for (const message of await consumer.receive(32, INVISIBLE_MS)) {
      // A check-back that crosses the commit delivers the message twice, and the unique index refuses the second.
      const answer = await bench.shop.orderIfInStock(decodeOrder(message.body.toString()));
      if (answer !== 'limit_reached') bench.handled();
      acks.push(consumer.ack(message).catch(bench.fail));
    }
    await Promise.all(acks);
  });
}

/** A half message, a Lua pre-deduction as the local transaction, then commit or roll back. */
export const rocketMqTransaction: Strategy = {
  name: 'rocketmq-transaction',
  needs: ['redis', 'rocketmq'],
  uniqueBuyer: true,
  async open(bench) {
    const { redis, scratch } = bench;
    const outcomes = bench.key('outcomes');
    const preDeduct = bench.script<Answer>('pre-deduct');
    const { Producer, options } = await loadRocketMq(String(scratch.rocketmq));
    const check = ({ body }: { body: Buffer }) => checkBack(bench, outcomes, decodeOrder(body.toString()));
    const producer = new Producer({ ...options, topic, checker: { check } });
    await startClient(producer);
    bench.defer(() => producer.shutdown());
    await consume(bench);

    return {
      stock: (sale, units) => redis.set(bench.key(sale, 'stock'), units),
      async buy(click) {
        const [stock, buyers] = [bench.key(click.sale, 'stock'), bench.key(click.sale, 'buyers')];
        // Spares the broker a half message for a click that cannot win.
        const [left, isRepeat] = await Promise.all([redis.get(stock), redis.sismember(buyers, click.buyer)]);
        if (Number(left) <= 0) return 'sold_out';
        if (isRepeat) return 'limit_reached';

        const order = await bench.newOrder(click);
        const transaction = producer.beginTransaction();
        await producer.send({ topic, tag: scratch.name, body: Buffer.from(encodeOrder(order)) }, transaction);
        const answer = await preDeduct([stock, buyers, outcomes], click.buyer, order.id);
        await (answer === 'queued' ? transaction.commit() : transaction.rollback());
        return answer;
      },
    };
  },
};
