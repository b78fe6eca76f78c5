import { STATUS_CODES } from 'node:http';
import type { FastifyReply } from 'fastify';
import { Refusal, type RefusalCode } from '../domain/refusal.js';

/** Every error that the API gives: its status, and what to say when nothing more exact is known. */
export const PROBLEMS: Record<RefusalCode, { status: number; detail: string }> = {
  invalid_request: { status: 400, detail: 'The request is not valid.' },
  unauthorized: { status: 401, detail: 'Send a token in the header "Authorization: Bearer <token>".' },
  not_found: { status: 404, detail: 'There is nothing at this address. The API is described at /docs.' },
  not_started: { status: 409, detail: 'The sale has not started. Try again at its startsAt.' },
  ended: { status: 409, detail: 'The sale has ended.' },
  paused: { status: 409, detail: 'The sale is paused. Try again later.' },
  limit_reached: { status: 409, detail: 'This would take the buyer over the limit of the sale.' },
  sold_out: { status: 409, detail: 'Every unit is taken. Unpaid ones come back while the sale says mayReturn.' },
  not_enough_stock: { status: 409, detail: 'Fewer units are left than were asked for. Ask for fewer.' },
  price_changed: { status: 409, detail: 'The price changed before the order was recorded. Look at it, and try again.' },
  already_exists: { status: 409, detail: 'That exists already.' },
  invalid_status: { status: 409, detail: 'The status of the order rules this out.' },
  too_large: { status: 413, detail: 'The body is too large.' },
  idempotency_key_reused: {
    status: 422,
    detail: 'This Idempotency-Key was used with another quantity. Use a new key.',
  },
  rate_limited: { status: 429, detail: 'Too many attempts. Wait as long as Retry-After says.' },
  internal_error: { status: 500, detail: 'Doorbuster failed. Its log has the cause.' },
  unavailable: {
    status: 503,
    detail: 'Redis or the database is away or catching up. The request may have been taken: retry with the same key.',
  },
};

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

/** RFC 9457. With the type `about:blank` the title is the status's own phrase, and `code` tells problems apart. */
export function problemOf({ code, detail }: Refusal) {
  const { status, detail: usual } = PROBLEMS[code];
  return { type: 'about:blank', title: STATUS_CODES[status], status, code, detail: detail ?? usual };
}

export function setProblemHead(reply: FastifyReply, code: RefusalCode): void {
  const { status } = PROBLEMS[code];
  reply.code(status).header('content-type', PROBLEM_TYPE);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) reply.header('retry-after', '1');
}

const USUAL_BODIES = new Map(
  (Object.keys(PROBLEMS) as RefusalCode[]).map((code) => [code, JSON.stringify(problemOf(new Refusal(code)))]),
);

export function sendProblem(reply: FastifyReply, code: RefusalCode, detail?: string): void {
  setProblemHead(reply, code);
  reply.send(detail === undefined ? USUAL_BODIES.get(code) : JSON.stringify(problemOf(new Refusal(code, detail))));
}

/** Goes on with the value, or passes a refusal through. A route that returns a refusal answers with its problem. */
export function unlessRefused<Value, Result>(value: Value | Refusal, next: (value: Value) => Result): Result | Refusal {
  return value instanceof Refusal ? value : next(value);
}

/** A fault in the request, for the places where Fastify needs an error and not a value. */
export class RequestError extends Error {
  constructor(
    detail: string,
    readonly refusal: RefusalCode = 'invalid_request',
  ) {
    super(detail);
  }
}
