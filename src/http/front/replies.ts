import type { ServerResponse } from 'node:http';
import { Cors } from './cors.js';

let ready: [ServerResponse, string | Buffer][] = [];

function sendAll(): void {
  const replies = ready;
  ready = [];
  for (const [response, body] of replies) {
    // `end(body)` would add an empty second piece, and take the slower path for writes of several.
    response.cork();
    response.write(body);
    response.uncork();
    response.end();
  }
}

/**
 * Sends the reply at the end of this turn of the event loop. Reading all requests and then writing all replies costs
 * far less than going back and forth, and lets answers from Redis and the database be acted on first.
 */
export function sendSoon(response: ServerResponse, status: number, headers: string[], body: string | Buffer): void {
  if (ready.push([response.writeHead(status, headers), body]) === 1) setImmediate(sendAll);
}

/** Sends the replies that Fastify does not. */
export class Replies {
  constructor(
    readonly cors = new Cors([]),
    /** Told of each, for the log. */
    private readonly onReply?: (response: ServerResponse) => void,
  ) {}

  send(response: ServerResponse, status: number, headers: string[], body: string | Buffer): void {
    const forCors = this.cors.headersFor(response.req);
    sendSoon(response, status, forCors.length > 0 ? headers.concat(forCors) : headers, body);
    this.onReply?.(response);
  }
}
