import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { acceptFirst } from './accept-first.js';
import { oneAtATime } from './pipelining.js';
import type { Replies } from './replies.js';
import { dropSlowReaders } from './slow-readers.js';

const TIMEOUTS = {
  headersTimeout: 15_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 5000,
  // Longer than the minute for which balancers keep an idle connection, so that it is they who close it.
  keepAliveTimeout: 72_000,
};
const OWN_FOLDERS = /^\/(v1|admin|assets|demo|docs)(\/|$)/;

export interface Front {
  replies: Replies;
  /** The path under which a proxy serves all this, or ''. */
  prefix: string;
  /** Answers what the crowd asks for most. False for any other request. */
  take(request: IncomingMessage, response: ServerResponse): boolean;
}

/** The server, and all that happens to a request before Fastify's `route` sees it. */
export function createFront({ replies, prefix, take }: Front, route: RequestListener): Server {
  const { cors } = replies;
  // A link keeps the prefix, and so has to work where no proxy has taken it off.
  const start = prefix !== '' && !OWN_FOLDERS.test(prefix) && `${prefix}/`;

  const answer: RequestListener = (request, response) => {
    if (start && request.url?.startsWith(start)) request.url = request.url.slice(prefix.length);
    if (take(request, response)) return;
    const preflight = cors.preflightHeadersFor(request);
    if (preflight) return replies.send(response, 204, preflight, '');
    const headers = cors.headersFor(request);
    for (let i = 0; i < headers.length; i += 2) response.setHeader(headers[i] as string, headers[i + 1] as string);
    route(request, response);
  };

  const server = createServer(TIMEOUTS);
  const holder = acceptFirst(server, answer);
  server.on('request', oneAtATime(holder.take, holder.endHold));
  dropSlowReaders(server);
  return server;
}
