import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Incoming {
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Outgoing {
  status: number;
  headers?: Record<string, string>;
  body?: string;
}

export interface WebServer {
  url: string;
  close(): Promise<unknown>;
}

/** Stands in for a third party. A handler that returns nothing cuts the connection. */
export async function startWebServer(
  handle: (request: Incoming) => Outgoing | undefined | Promise<Outgoing | undefined>,
  port = 0,
): Promise<WebServer> {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const reply = await handle({
      method: request.method ?? '',
      path: request.url ?? '',
      headers: request.headers,
      body,
    });
    if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
    else response.destroy();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
