import type { RequestListener, Server } from 'node:http';

const MAX_HOLD_MS = 250;

/**
 * Node accepts one connection for each turn of its event loop, and in a rush a turn answers a thousand requests. New
 * buyers and health checks would wait for seconds behind those who are in already. So while connections keep coming,
 * requests are set aside for a moment, which makes the turns short.
 */
export function acceptFirst(server: Server, answer: RequestListener): void {
  let held: Parameters<RequestListener>[] | undefined;
  let hasAccepted = false;
  let since = 0;

  function endTurn(): void {
    if (hasAccepted && performance.now() - since < MAX_HOLD_MS) {
      hasAccepted = false;
      setImmediate(endTurn);
      return;
    }
    const requests = held ?? [];
    held = undefined;
    for (const [request, response] of requests) answer(request, response);
  }

  server.on('connection', () => {
    hasAccepted = true;
    if (held) return;
    held = [];
    since = performance.now();
    setImmediate(endTurn);
  });
  server.on('request', (request, response) => (held ? held.push([request, response]) : answer(request, response)));
}
