import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';

/** Over all connections. Browsers and balancers pipeline none. */
const MAX_PIPELINED = 5000;
/** Finding that a connection is over the limit costs as much as reading that many, so after a drop it is lower for a while. */
const MAX_AFTER_A_DROP = 100;
const WARY_MS = 10_000;

/** Node would go on to make objects of the thousands of requests that it has read already. Its parser stops at -1. */
function drop(socket: Socket & { parser?: { onIncoming(): number } }): void {
  if (socket.parser) socket.parser.onIncoming = () => -1;
  socket.destroy();
}

/**
 * Node hands over all the requests that a client has sent ahead, and keeps every reply until that client reads it. Here a
 * connection's next request starts only when its last reply has left, and one that sends too many ahead is dropped.
 */
export function oneAtATime(answer: RequestListener, onPipelined: () => void): RequestListener {
  const waitingOn = new WeakMap<Socket, { count: number }>();
  let total = 0;
  let waryUntil = 0;

  function track(socket: Socket) {
    const waiting = { count: 0 };
    waitingOn.set(socket, waiting);
    socket.once('close', () => {
      total -= waiting.count;
      waiting.count = 0;
    });
    return waiting;
  }

  return (request, response) => {
    // A response is given the socket when those before it are done.
    if (response.socket) return answer(request, response);
    const { socket } = request;
    onPipelined();
    if (socket.destroyed) return;
    const waiting = waitingOn.get(socket) ?? track(socket);
    if (total >= MAX_PIPELINED || (waiting.count >= MAX_AFTER_A_DROP && performance.now() < waryUntil)) {
      waryUntil = performance.now() + WARY_MS;
      return drop(socket);
    }
    waiting.count++;
    total++;
    response.once('socket', () => {
      if (socket.destroyed) return;
      waiting.count--;
      total--;
      // Other connections get their turn in between.
      setImmediate(() => socket.destroyed || answer(request, response));
    });
  };
}
