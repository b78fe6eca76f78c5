import type { onRequestHookHandler } from 'fastify';
import { USUAL_TIMEOUT_MS } from '../contract/routes.js';
import { UNAVAILABLE } from '../domain/refusal.js';
import { sendProblem } from './problems.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Null for no limit. */
    timeoutMs?: number | null;
  }
}

/**
 * Answers 503 in place of a handler that takes too long. Fastify's own `handlerTimeout` stops counting once a body has
 * been read, and its abort signal costs a fifth of a request.
 */
export const limitTime: onRequestHookHandler = (request, reply, done) => {
  const { timeoutMs = USUAL_TIMEOUT_MS } = request.routeOptions.config;
  if (timeoutMs !== null) {
    const timer = setTimeout(() => reply.raw.headersSent || sendProblem(reply, UNAVAILABLE), timeoutMs);
    reply.raw.on('close', () => clearTimeout(timer));
  }
  done();
};
