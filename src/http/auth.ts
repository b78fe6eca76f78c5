import { hash, timingSafeEqual } from 'node:crypto';
import type { onRequestHookHandler } from 'fastify';
import { Refusal } from '../domain/refusal.js';
import type { BuyerTokens } from './buyer-tokens.js';
import { bearerToken } from './headers.js';
import { sendProblem } from './problems.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on routes that take a buyer token. */
    buyerId: string;
  }
}

const NO_TOKEN = new Refusal('unauthorized');

/** Tokens are checked on arrival, before the body is read. */
export function requireBuyer(tokens: Pick<BuyerTokens, 'verify'>): onRequestHookHandler {
  return (request, reply, done) => {
    function admit(buyer: string | Refusal): void {
      if (buyer instanceof Refusal) {
        sendProblem(reply, buyer);
        return;
      }
      request.buyerId = buyer;
      done();
    }
    const token = bearerToken(request);
    const buyer = token ? tokens.verify(token) : NO_TOKEN;
    if (buyer instanceof Promise) buyer.then(admit, done);
    else admit(buyer);
  };
}

export function requireAdmin(adminToken: string): onRequestHookHandler {
  const digest = (text: string) => Buffer.from(hash('sha256', text));
  const expected = digest(adminToken);
  return (request, reply, done) => {
    const token = bearerToken(request);
    if (token === undefined) sendProblem(reply, NO_TOKEN);
    else if (timingSafeEqual(digest(token), expected)) done();
    else sendProblem(reply, new Refusal('unauthorized', 'This is not the admin token of this server.'));
  };
}
