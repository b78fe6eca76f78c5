import rocketmq from 'rocketmq-client-nodejs';
import protocol from 'rocketmq-client-nodejs/proto/apache/rocketmq/v2/service_pb.js';
import { BROKER_TIMEOUT_MS, type Broker, type BrokerMessage, loginOf, topicOf, usesTls } from '../broker.js';
import { SILENT, startClient } from './rocketmq-client.js';

/** Few enough to be sent one by one within the timeout. */
const MAX_SINGLY = 50;

/**
 * A sale's events must go one after another, which is a round trip for each. The protocol also takes many in one
 * request, which the client does not offer. The proxy puts such a batch in any queue, whatever its group, so batches
 * keep their order only in a topic that has one queue.
 */
class OrderedProducer extends rocketmq.Producer {
  async onlyQueueOf(topic: string): Promise<rocketmq.MessageQueue | undefined> {
    const { messageQueues } = await this.getRouteData(topic);
    return messageQueues.length === 1 ? messageQueues[0] : undefined;
  }

  async sendInOrder(topic: string, messages: BrokerMessage[]): Promise<void> {
    const all = messages.map(({ id, type, key, body }) => ({ topic, messageGroup: key, body, tag: type, keys: [id] }));
    const queue = await this.onlyQueueOf(topic);
    if (!queue) {
      for (const message of all) await this.send(message);
      return;
    }
    const request = new protocol.SendMessageRequest();
    for (const message of all) {
      request.addMessages(
        new rocketmq.PublishingMessage(message, this.publishingSettings, false).toProtobuf(this.namespace, queue),
      );
    }
    const response = await this.rpcClientManager.sendMessage(queue.broker.endpoints, request, this.requestTimeout);
    // It throws unless every status is OK.
    rocketmq.SendReceipt.processResponseInvocation(queue, response);
  }
}

export async function connect(url: URL): Promise<Broker> {
  const topic = topicOf(url);
  const [accessKey, accessSecret = ''] = loginOf(url) ?? [];
  const producer = new OrderedProducer({
    endpoints: `${url.hostname}:${url.port || 8081}`,
    namespace: url.searchParams.get('namespace') ?? '',
    sslEnabled: usesTls(url),
    sessionCredentials: accessKey ? { accessKey, accessSecret } : undefined,
    requestTimeout: BROKER_TIMEOUT_MS,
    logger: SILENT,
    topic,
  });
  const close = () => producer.shutdown().catch(() => {});
  await startClient(producer).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    maxMessages: (await producer.onlyQueueOf(topic)) ? undefined : MAX_SINGLY,
    async publish(messages) {
      const keys = [...new Set(messages.map(({ key }) => key))];
      await Promise.all(
        keys.map((key) =>
          producer.sendInOrder(
            topic,
            messages.filter((message) => message.key === key),
          ),
        ),
      );
    },
    close,
  };
}
