import type { ChannelModel } from 'amqplib';
import { SILENT } from '../events/brokers/rocketmq-client.js';
import { loadOptional } from '../locks/optional.js';

/** RocketMQ's gRPC clients can neither make nor remove a topic or a group, so all runs share these. */
export const ROCKETMQ_TOPIC = 'doorbuster-lab';

export async function connectRabbitMq(url: string, onError: (error: Error) => void): Promise<ChannelModel> {
  const { connect } = await loadOptional('amqplib', () => import('amqplib'));
  return (await connect(url, { timeout: 5000, noDelay: true })).on('error', onError);
}

export async function loadRocketMq(endpoints: string) {
  const library = await loadOptional('rocketmq-client-nodejs', () => import('rocketmq-client-nodejs'));
  return { ...library, options: { endpoints, namespace: '', logger: SILENT, requestTimeout: 20_000 } };
}
