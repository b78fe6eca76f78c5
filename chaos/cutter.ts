import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Passes connections on to a server. It can delay replies, or cut a connection after the server has done the work and before its reply. */
export class Cutter {
  /** The same server, by way of this. */
  url = '';
  /** Asked for each piece of a reply. */
  shouldCut = () => false;
  delayMs = 0;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true });

  async start(target: string): Promise<this> {
    const url = new URL(target);
    const port = Number(url.port);
    this.#server.on('connection', (client) => {
      const server = connect({ port, host: '127.0.0.1', noDelay: true });
      const cut = () => {
        for (const socket of [client, server]) this.#sockets.delete(socket.destroy());
      };
      for (const socket of [client, server]) this.#sockets.add(socket.on('error', cut).on('close', cut));
      client.pipe(server);
      // The pieces stay in order when the delay changes.
      let sent: Promise<unknown> = Promise.resolve();
      server.on('data', (bytes) => {
        if (this.shouldCut()) return cut();
        sent = Promise.all([sent, this.delayMs > 0 && sleep(this.delayMs)]).then(() => client.write(bytes));
      });
    });
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    url.port = String((this.#server.address() as AddressInfo).port);
    this.url = url.href;
    return this;
  }

  stop(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}
