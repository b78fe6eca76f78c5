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

const MISTAKES_A_MINUTE = 10;
const GUESS_PAUSE_MS = 1000;
const NO_TOKEN = new Refusal('unauthorized');
const WRONG_TOKEN = new Refusal('unauthorized', 'This is not the admin token of this server.');
const TOO_MANY_GUESSES = new Refusal('rate_limited', `${WRONG_TOKEN.detail} Too many wrong ones have been tried.`);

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

/** The right token always passes at once, so that nobody can lock the operator out of a running sale. */
export function requireAdmin(adminToken: string): onRequestHookHandler {
  const expected = Buffer.from(hash('sha256', adminToken));
  /** A client with an old token repeats one mistake. Only a guesser makes many. */
  let mistakes = { digests: new Set<string>(), until: 0 };

  function isGuess(digest: string): boolean {
    const now = performance.now();
    if (now >= mistakes.until) mistakes = { digests: new Set(), until: now + 60_000 };
    if (mistakes.digests.size < MISTAKES_A_MINUTE) mistakes.digests.add(digest);
    return !mistakes.digests.has(digest);
  }

  return (request, reply, done) => {
    const token = bearerToken(request);
    if (token === undefined) return sendProblem(reply, NO_TOKEN);
    const digest = hash('sha256', token);
    if (timingSafeEqual(Buffer.from(digest), expected)) done();
    else if (isGuess(digest)) setTimeout(sendProblem, GUESS_PAUSE_MS, reply, TOO_MANY_GUESSES);
    else sendProblem(reply, WRONG_TOKEN);
  };
}
