export const BROKER_TIMEOUT_MS = 10_000;
export const CLOUD_EVENT_TYPE = 'application/cloudevents+json; charset=utf-8';

export interface BrokerMessage {
  id: string;
  type: string;
  /** The sale. Messages with one key keep their order. */
  key: string;
  body: Buffer;
}

/** One connection to a broker. After any failure it is closed, and a new one is made. */
export interface Broker {
  /** In one call to `publish`, if there is a limit. */
  maxMessages?: number | undefined;
  /** Resolves only once the broker has confirmed every message. */
  publish(messages: BrokerMessage[]): Promise<void>;
  close(): Promise<void>;
}

export type Connect = (url: URL) => Promise<Broker>;

export const topicOf = (url: URL) => decodeURIComponent(url.pathname.slice(1)) || 'doorbuster';
export const usesTls = (url: URL) => url.protocol.endsWith('s:');
export const loginOf = ({ username, password }: URL) =>
  username ? ([username, password].map(decodeURIComponent) as [string, string]) : undefined;
