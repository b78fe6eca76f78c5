import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

const LOOK_EVERY_MS = 1000;
/** Node drops the connection after one such time, or two, in which the client has taken nothing. */
const STALL_MS = 10_000;
const LARGE_REPLY_BYTES = 64 * 1024;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;

/** Drops clients that have stopped reading their replies. */
export function dropSlowReaders(server: Server): void {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const timer = setInterval(() => {
    for (const socket of sockets) if (socket.writableLength > 0 && !socket.timeout) socket.setTimeout(STALL_MS);
  }, LOOK_EVERY_MS).unref();
  server.on('close', () => clearInterval(timer));
}

interface Waiting {
  bytes: number;
  responses: Set<ServerResponse>;
}

/** Bounds the memory of large replies that wait to be read. */
export class UnsentReplies {
  /** A buffer that is sent to many is in memory once. Text is copied for each. */
  readonly #waiting = new Map<object, Waiting>();

  /** False if there is no room now. The oldest then gives way, so that nobody can keep new ones out for long. */
  admit(response: ServerResponse, body: unknown): boolean {
    const isBuffer = Buffer.isBuffer(body);
    if (!(isBuffer || typeof body === 'string') || body.length < LARGE_REPLY_BYTES) return true;
    const key = isBuffer ? body : response;
    const reply = this.#waiting.get(key) ?? { bytes: Buffer.byteLength(body), responses: new Set() };
    if (reply.responses.size === 0 && !this.#hasRoom(reply.bytes)) return false;
    this.#waiting.set(key, reply);
    reply.responses.add(response);
    response.once('close', () => {
      reply.responses.delete(response);
      if (reply.responses.size === 0) this.#waiting.delete(key);
    });
    return true;
  }

  /** A reply is in memory until its response has closed, also if it has just been sent or dropped. */
  #hasRoom(bytes: number): boolean {
    const replies = [...this.#waiting.values()];
    if (replies.length === 0 || replies.reduce((sum, reply) => sum + reply.bytes, bytes) <= MAX_UNSENT_BYTES)
      return true;
    for (const response of replies[0]?.responses ?? []) if (response.socket?.writableLength) response.destroy();
    return false;
  }
}
