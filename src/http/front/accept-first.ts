import type { RequestListener, Server } from 'node:http';

const USUAL_HOLD_MS = 250;
/** With thousands of buyers in already, the usual hold is spent on their requests before the turns get short. */
const LONGEST_HOLD_MS = 1000;
const ENOUGH_CONNECTIONS = 2000;

/**
 * Node accepts one connection for each turn of its event loop, and in a rush a turn answers a thousand requests. New
 * buyers and health checks would wait for seconds behind those who are in already. So while connections keep coming,
 * requests are set aside for a moment, which makes the turns short. `endHold` is for when holding cannot do that.
 */
export function acceptFirst(server: Server, answer: RequestListener): { take: RequestListener; endHold(): void } {
  let held: Parameters<RequestListener>[] | undefined;
  let hasAccepted = false;
  let accepted = 0;
  let since = 0;

  function endTurn(): void {
    const holdMs = accepted < ENOUGH_CONNECTIONS ? LONGEST_HOLD_MS : USUAL_HOLD_MS;
    if (hasAccepted && performance.now() - since < holdMs) {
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
    accepted++;
    if (held) return;
    held = [];
    accepted = 0;
    since = performance.now();
    setImmediate(endTurn);
  });
  return {
    take: (request, response) => (held ? held.push([request, response]) : answer(request, response)),
    endHold() {
      since = -Infinity;
    },
  };
}
