import type { BaseClient } from 'rocketmq-client-nodejs';

/** The default logger writes to the home folder. */
export const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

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
