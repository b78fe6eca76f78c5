import { loadOptional } from '../locks/optional.js';
import type { Broker, Connect } from './broker.js';

interface Kind {
  /** Without the `s` of TLS. */
  scheme: string;
  client: string;
  load(): Promise<{ connect: Connect }>;
}

const KINDS: Record<string, Kind> = {
  rabbitmq: { scheme: 'amqp', client: 'amqplib', load: () => import('./brokers/rabbitmq.js') },
  kafka: { scheme: 'kafka', client: '@platformatic/kafka', load: () => import('./brokers/kafka.js') },
  rocketmq: { scheme: 'rocketmq', client: 'rocketmq-client-nodejs', load: () => import('./brokers/rocketmq.js') },
};

export const BROKER_SCHEMES = Object.values(KINDS).flatMap(({ scheme }) => [scheme, `${scheme}s`]);

const kindOf = ({ protocol }: URL) =>
  Object.entries(KINDS).find(([, { scheme }]) => protocol.startsWith(scheme)) as [string, Kind];

/** Its position is kept under this name, and not under its address, so that moving a broker skips no event. */
export function brokerName(url: URL): string {
  return url.searchParams.get('name') ?? kindOf(url)[0];
}

/** Fails with the command that installs the client, if that is missing. */
export async function loadBroker(url: URL): Promise<() => Promise<Broker>> {
  const [, { client, load }] = kindOf(url);
  const { connect } = await loadOptional(client, load);
  return () => connect(url);
}
