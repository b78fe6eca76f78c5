import type { ChannelModel } from 'amqplib';
import type { BaseClient } from 'rocketmq-client-nodejs';
import { loadOptional } from '../locks/optional.js';

/** RocketMQ's gRPC clients can neither make nor remove a topic or a group, so all runs share these. */
export const ROCKETMQ_TOPIC = 'doorbuster-lab';

export async function connectRabbitMq(url: string, onError: (error: Error) => void): Promise<ChannelModel> {
  const { connect } = await loadOptional('amqplib', () => import('amqplib'));
  return (await connect(url, { timeout: 5000, noDelay: true })).on('error', onError);
}

export async function loadRocketMq(endpoints: string) {
  const library = await loadOptional('rocketmq-client-nodejs', () => import('rocketmq-client-nodejs'));
  // The default logger writes to the home folder.
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  return { ...library, options: { endpoints, namespace: '', logger, requestTimeout: 20_000 } };
}

/** A client that shuts down strips its stream of all listeners, and a broken connection would then end the process. */
export async function startClient(client: BaseClient): Promise<void> {
  const createStream = client.createTelemetryStream.bind(client);
  client.createTelemetryStream = (endpoints) => {
    const stream = createStream(endpoints);
    const strip = stream.removeAllListeners.bind(stream);
    stream.removeAllListeners = () => strip().on('error', () => {});
    return stream;
  };
  await client.startup();
}
