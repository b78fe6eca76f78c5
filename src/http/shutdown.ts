import { Server } from 'node:net';
import type { FastifyInstance } from 'fastify';

const QUIET_MS = 1000;
const CLOSE_ALL_MS = 10_000;

/**
 * Stops listening, and lets the open connections end. Node's own `close` drops the idle ones at once, just as a
 * balancer may be sending a purchase on one, which it must not send again. Here each is told to close in its next
 * answer, and those that stay idle are dropped only when requests have stopped coming.
 */
export async function shutDown(api: FastifyInstance): Promise<void> {
  const { server } = api;
  const quiet = setInterval(() => server.closeIdleConnections(), QUIET_MS);
  const rest = setTimeout(() => server.closeAllConnections(), CLOSE_ALL_MS);
  server.prependListener('request', (_request, response) => {
    response.setHeader('connection', 'close');
    quiet.refresh();
  });
  await new Promise((closed) => Server.prototype.close.call(server, closed));
  clearInterval(quiet);
  clearTimeout(rest);
  await api.close();
}
