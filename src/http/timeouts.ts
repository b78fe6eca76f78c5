import type { onRequestHookHandler } from 'fastify';
import { sendProblem } from './problems.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Null for no limit. */
    timeoutMs?: number | null;
  }
}

const USUAL_TIMEOUT_MS = 15_000;

/** For a route whose work grows with the size of a sale. */
export const NO_TIMEOUT = { config: { timeoutMs: null } };
/** For a route that honours `Prefer: wait`. */
export const WAITING = { config: { timeoutMs: 45_000 } };

/**
 * Answers 503 in place of a handler that takes too long. Fastify's own `handlerTimeout` stops counting once a body has
 * been read, and its abort signal costs a fifth of a request.
 */
export const limitTime: onRequestHookHandler = (request, reply, done) => {
  const { timeoutMs = USUAL_TIMEOUT_MS } = request.routeOptions.config;
  if (timeoutMs !== null) {
    const timer = setTimeout(() => reply.raw.headersSent || sendProblem(reply, 'unavailable'), timeoutMs);
    reply.raw.on('close', () => clearTimeout(timer));
  }
  done();
};
