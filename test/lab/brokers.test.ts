import { connect } from 'amqplib';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startClient } from '../../src/events/brokers/rocketmq-client.js';
import { loadRocketMq, ROCKETMQ_TOPIC as topic } from '../../src/lab/brokers.js';
import { encodeOrder } from '../../src/lab/shop.js';
import { rocketMqTransaction } from '../../src/lab/strategies/rocketmq-transaction.js';
import { Workbench } from '../../src/lab/workbench.js';
import { ZooKeeperSession } from '../../src/locks/zookeeper-session.js';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { describeWith } from '../support/needs.js';
import { RABBITMQ, startRabbitMq } from '../support/rabbitmq.js';
import { fetchRocketMq, ROCKETMQ, startRocketMq } from '../support/rocketmq.js';
import type { TestServer } from '../support/servers.js';
import { until } from '../support/wait.js';
import { startZooKeeper, ZOOKEEPER } from '../support/zookeeper.js';
import { CLEAN, compare, STOCK } from './compare.js';

const FETCH_TIMEOUT_MS = 600_000;

describe.skipIf(!canScaleOut)('the strategies that need a third server', () => {
  const redis = useRedis();
  const run = async (strategy: string, flag: string, { url }: TestServer) =>
    (await compare(['--database', await anyDatabase(), '--redis', redis().url, flag, url, '--only', strategy]))[
      strategy
    ];

  describeWith(ZOOKEEPER, 'lock-zookeeper', () => {
    it('sells cleanly and leaves no node', async () => {
      const server = await startZooKeeper();
      onTestFinished(async () => void (await server.stop()));
      expect(await run('lock-zookeeper', '--zookeeper', server)).toMatchObject(CLEAN);
      const session = await ZooKeeperSession.open(server.url, 30_000);
      expect(await session.children('/').finally(() => session.close())).toEqual(['zookeeper']);
    });
  });

  describeWith(RABBITMQ, 'decr-rabbitmq', () => {
    it('never oversells, accounts for every unit, and leaves no queue', async () => {
      const server = await startRabbitMq();
      onTestFinished(async () => void (await server.stop()));
      const connection = (await connect(server.url)).on('error', () => {});
      const channel = (await connection.createChannel()).on('error', () => {});
      // The queue has the name that starts the run's keys.
      const monitor = await new Redis(redis().url, { lazyConnect: true }).monitor();
      const commands: string[] = [];
      monitor.on('monitor', (_time, args) => commands.push(String(args)));
      const result = await run('decr-rabbitmq', '--rabbitmq', server).finally(() => monitor.disconnect());
      const queue = await until(() => /doorbuster_lab_\w+/.exec(commands.join())?.[0]);

      expect(result).toMatchObject({ oversold: 0, overLimit: 0, orders: STOCK - Number(result?.unsold) });
      expect(result?.orders).toBeGreaterThan(0);
      await expect(channel.checkQueue(queue)).rejects.toThrow('NOT_FOUND');
      await connection.close();
    });
  });

  describeWith(ROCKETMQ, 'rocketmq-transaction', () => {
    let server: TestServer;
    beforeAll(fetchRocketMq, FETCH_TIMEOUT_MS);
    beforeAll(async () => {
      server = await startRocketMq({ [topic]: 'TRANSACTION' });
    });
    afterAll(() => server?.stop());

    it('sells cleanly', async () => {
      expect(await run('rocketmq-transaction', '--rocketmq', server)).toMatchObject(CLEAN);
    });

    it('tells the broker the truth about half messages whose sender died', async () => {
      const scratch = { name: 'orphans', database: await anyDatabase(), redis: redis().url, rocketmq: server.url };
      const bench = new Workbench(scratch, 'test', 0);
      onTestFinished(() => bench.close());
      await bench.shop.createTables(true);
      await bench.shop.addSale(1, 5);
      await (await rocketMqTransaction.open(bench)).stock?.(1, 5);
      const keys = [bench.key(1, 'stock'), bench.key(1, 'buyers'), bench.key('outcomes')];
      const preDeduct = bench.script<string>('pre-deduct');

      const { Producer, options } = await loadRocketMq(server.url);
      const dying = new Producer({ ...options, topic, checker: { check: async () => 0 } });
      await startClient(dying);
      expect(await preDeduct(keys, 1, '101')).toBe('queued');
      for (const order of [
        { id: '101', sale: 1, buyer: 1 },
        { id: '102', sale: 1, buyer: 2 },
      ]) {
        await dying.send({ topic, tag: scratch.name, body: Buffer.from(encodeOrder(order)) }, dying.beginTransaction());
      }
      await dying.shutdown();

      await until(
        async () => bench.handledCount > 0 && (await bench.redis.hexists(bench.key('outcomes'), '102')),
        90_000,
      );
      expect(await preDeduct(keys, 2, '102')).toBe('busy');
      expect((await bench.shop.query('select buyer from orders')).rows).toEqual([{ buyer: 1 }]);
      expect(await bench.redis.get(bench.key(1, 'stock'))).toBe('4');
    });
  });
});
