import amqp from 'amqplib';
import { BROKER_TIMEOUT_MS, type Broker, CLOUD_EVENT_TYPE } from '../broker.js';

const ignore = () => {};

export async function connect(url: URL): Promise<Broker> {
  const exchange = url.searchParams.get('exchange') ?? 'doorbuster';
  const queue = url.searchParams.get('queue') ?? 'doorbuster';
  // A failure also rejects the call that meets it, which is where it is reported.
  const connection = (await amqp.connect(url.href, { timeout: BROKER_TIMEOUT_MS, noDelay: true })).on('error', ignore);
  const close = () => connection.close().catch(ignore);
  try {
    const channel = (await connection.createConfirmChannel()).on('error', ignore);
    await channel.assertExchange(exchange, 'topic', { durable: true });
    // RabbitMQ confirms, and drops, a message that no queue is bound for.
    if (queue) {
      await channel.assertQueue(queue, { durable: true });
      await channel.bindQueue(queue, exchange, '#');
    }
    return {
      async publish(messages) {
        for (const { id, type, key, body } of messages) {
          channel.publish(exchange, `${type}.${key}`, body, {
            persistent: true,
            messageId: id,
            contentType: CLOUD_EVENT_TYPE,
          });
        }
        await channel.waitForConfirms();
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
