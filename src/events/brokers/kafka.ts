import { ProduceAcks, Producer, type SASLOptions } from '@platformatic/kafka';
import { BROKER_TIMEOUT_MS, type Broker, CLOUD_EVENT_TYPE, loginOf, topicOf, usesTls } from '../broker.js';

const HEADERS = new Map([[Buffer.from('content-type'), Buffer.from(CLOUD_EVENT_TYPE)]]);

export async function connect(url: URL): Promise<Broker> {
  const topic = topicOf(url);
  const [username, password] = loginOf(url) ?? [];
  const mechanism = (url.searchParams.get('sasl')?.toUpperCase() ?? 'PLAIN') as SASLOptions['mechanism'];
  const producer = new Producer({
    clientId: 'doorbuster',
    bootstrapBrokers: [`${url.hostname}:${url.port || 9092}`, ...url.searchParams.getAll('also')],
    timeout: BROKER_TIMEOUT_MS,
    retries: 1,
    retryDelay: 250,
    ...(usesTls(url) && { tls: {}, tlsServerName: true }),
    ...(username && { sasl: { mechanism, username, password } }),
  });
  return {
    // One request is under way at a time, and a partition takes its part of it whole, so nothing can overtake.
    async publish(messages) {
      const records = messages.map(({ key, body }) => ({
        topic,
        key: Buffer.from(key),
        value: body,
        headers: HEADERS,
      }));
      await producer.send({ messages: records, acks: ProduceAcks.ALL, autocreateTopics: true });
    },
    close: () => producer.close(),
  };
}
