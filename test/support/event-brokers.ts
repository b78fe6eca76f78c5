import { Consumer } from '@platformatic/kafka';
import amqp from 'amqplib';
import { SimpleConsumer } from 'rocketmq-client-nodejs';
import { SILENT, startClient } from '../../src/events/brokers/rocketmq-client.js';
import type { Json } from './client.js';
import { KAFKA, startKafka } from './kafka.js';
import type { Need } from './needs.js';
import { RABBITMQ, startRabbitMq } from './rabbitmq.js';
import { ROCKETMQ, startRocketMq } from './rocketmq.js';
import type { TestServer } from './servers.js';

/** All that a broker supplies to the contract suite. */
export interface EventBroker {
  name: string;
  need: Need;
  start(jvm?: string[]): Promise<TestServer>;
  /** The first is the fastest. */
  topics: string[];
  /** For --broker. The destination is named after the topic. */
  urlOf(server: TestServer, topic: string): string;
  /** Reads from the first message with the broker's own client, and gives each one's key and body. Returns what stops it. */
  consume(
    server: TestServer,
    topic: string,
    take: (key: string, event: Json, offset?: number) => void,
  ): Promise<() => Promise<unknown>>;
}

const parse = (body: Buffer) => JSON.parse(body.toString());

export const EVENT_BROKERS: EventBroker[] = [
  {
    name: 'rabbitmq',
    need: RABBITMQ,
    start: () => startRabbitMq(),
    topics: ['orders'],
    urlOf: ({ url }, topic) => `${url}?name=${topic}&queue=${topic}`,
    async consume({ url }, topic, take) {
      const connection = await amqp.connect(url);
      const channel = await connection.createChannel();
      await channel.consume(
        topic,
        (message) => message && take(message.fields.routingKey.split('.')[2] ?? '', parse(message.content)),
        { noAck: true },
      );
      return () => connection.close();
    },
  },
  {
    name: 'kafka',
    need: KAFKA,
    start: startKafka,
    topics: ['orders'],
    urlOf: ({ url }, topic) => `kafka://${url}/${topic}?name=${topic}`,
    async consume({ url }, topic, take) {
      const consumer = new Consumer({
        clientId: 'test',
        groupId: 'test',
        bootstrapBrokers: [url],
        retries: 30,
        timeout: 20_000,
      });
      const stream = await consumer.consume({
        topics: [topic],
        mode: 'earliest',
        autocommit: false,
        maxWaitTime: 200,
      });
      stream.on('data', ({ key, value }) => take(String(key), parse(value)));
      return () => stream.close().then(() => consumer.close());
    },
  },
  {
    name: 'rocketmq',
    need: ROCKETMQ,
    start: (jvm) => startRocketMq({ 'one-queue': 'FIFO=1', 'four-queues': 'FIFO' }, jvm),
    topics: ['one-queue', 'four-queues'],
    urlOf: ({ url }, topic) => `rocketmq://${url}/${topic}?name=${topic}`,
    async consume({ url: endpoints }, topic, take) {
      const subscriptions = new Map([[topic, '*']]);
      const consumer = new SimpleConsumer({
        endpoints,
        namespace: '',
        logger: SILENT,
        consumerGroup: topic,
        subscriptions,
        awaitDuration: 5000,
        requestTimeout: 20_000,
      });
      await startClient(consumer);
      // Only a consumer group that was made FIFO gets its messages in order, so the queue's own offsets are passed on.
      let isOn = true;
      const reading = (async () => {
        while (isOn)
          for (const message of await consumer.receive(32, 600_000))
            take(message.messageGroup ?? '', parse(message.body), message.offset);
      })().catch((error) => isOn && Promise.reject(error));
      return async () => {
        isOn = false;
        await Promise.all([consumer.shutdown(), reading]);
      };
    },
  },
];
