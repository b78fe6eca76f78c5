import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { FastifyReply } from 'fastify';
import { Refusal, type RefusalCode } from '../domain/refusal.js';
import { sendSoon } from './replies.js';

/** Every error that the API gives: its status, and what to say when nothing more exact is known. */
export const PROBLEMS: Record<RefusalCode, { status: number; detail: string }> = {
  invalid_request: { status: 400, detail: 'The request is not valid.' },
  unauthorized: { status: 401, detail: 'Send a token in the header "Authorization: Bearer <token>".' },
  not_found: { status: 404, detail: 'There is nothing at this address. The API is described at /docs.' },
  not_started: { status: 409, detail: 'The sale has not started. Try again at its startsAt.' },
  ended: { status: 409, detail: 'The sale has ended.' },
  paused: { status: 409, detail: 'The sale is paused. Try again later.' },
  limit_reached: { status: 409, detail: 'This would take the buyer over the limit of the sale or of its group.' },
  sold_out: { status: 409, detail: 'Every unit is taken. Unpaid ones come back while the sale says mayReturn.' },
  not_enough_stock: { status: 409, detail: 'Fewer units are left than were asked for. Ask for fewer.' },
  price_changed: { status: 409, detail: 'The price changed before the order was recorded. Look at it, and try again.' },
  no_line: { status: 409, detail: 'This sale has no waitlist and no draw.' },
  in_stock: { status: 409, detail: 'Units are available, so there is nothing to wait for. Buy directly.' },
  draw_closed: { status: 409, detail: 'Entries to the draw closed at the start of the sale.' },
  line_full: { status: 409, detail: 'The line is as long as it can be.' },
  already_exists: { status: 409, detail: 'That exists already.' },
  invalid_status: { status: 409, detail: 'The status of the order rules this out.' },
  event_lost: {
    status: 409,
    detail:
      'There is no such event: the database was restored, or is another one. Start from 0, and skip the ids you know.',
  },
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

export const tooLarge = (limitBytes: number) => `The body is over the limit of ${limitBytes} bytes.`;

/** RFC 9457. With the type `about:blank` the title is the status's own phrase, and `code` tells problems apart. */
export function problemOf({ code, detail }: Refusal) {
  const { status, detail: usual } = PROBLEMS[code];
  return { type: 'about:blank', title: STATUS_CODES[status], status, code, detail: detail ?? usual };
}

function headersOf(code: RefusalCode): Record<string, string> {
  const { status } = PROBLEMS[code];
  return {
    'content-type': 'application/problem+json; charset=utf-8',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    // The rest of an oversized body is not worth reading.
    ...(status === 413 && { connection: 'close' }),
    ...((status === 429 || status === 503) && { 'retry-after': '1' }),
  };
}

export function setProblemHead(reply: FastifyReply, code: RefusalCode): FastifyReply {
  return reply.code(PROBLEMS[code].status).headers(headersOf(code));
}

export function sendProblem(reply: FastifyReply, code: RefusalCode, detail?: string): void {
  setProblemHead(reply, code).send(JSON.stringify(problemOf(new Refusal(code, detail))));
}

function prepare(code: RefusalCode, detail?: string) {
  const body = JSON.stringify(problemOf(new Refusal(code, detail)));
  const headers = Object.entries({ ...headersOf(code), 'content-length': String(Buffer.byteLength(body)) }).flat();
  return { status: PROBLEMS[code].status, headers, body };
}

const PREPARED = new Map((Object.keys(PROBLEMS) as RefusalCode[]).map((code) => [code, prepare(code)]));

/** For a response that Fastify does not own. */
export function writeProblem(response: ServerResponse, code: RefusalCode, detail?: string): void {
  const { status, headers, body } = (detail === undefined && PREPARED.get(code)) || prepare(code, detail);
  sendSoon(response, status, headers, body);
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
