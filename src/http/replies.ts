import type { ServerResponse } from 'node:http';

let ready: [ServerResponse, string][] = [];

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
export function sendSoon(response: ServerResponse, status: number, headers: string[], body: string): void {
  if (ready.push([response.writeHead(status, headers), body]) === 1) setImmediate(sendAll);
}
