import { refuseByWindow, rulesOf } from './decision.js';
import type { PageQuery } from './page.js';
import { Refusal } from './refusal.js';
import { availableOf, awaitsDraw, hasEnded, type Sale } from './sale.js';

/** A draw, and an audit of it, hold a few numbers in memory for each entry. */
export const MAX_IN_LINE = 1_000_000;
/**
 * Before the draw, an entry's place is this number plus its ticket, so that it cannot collide with the places that the
 * draw gives out.
 */
export const UNDRAWN = 1e12;
export const MAX_JOINS_A_BUYER = 10;

/** `passed`: the buyer was at a limit when their turn came. */
export const LINE_STATUSES = ['entered', 'waiting', 'served', 'passed', 'left'] as const;

/** One buyer's place in a sale's line. */
export interface Place {
  /** In order of serving, with no gaps. Above `UNDRAWN` until a draw has dealt it. */
  place: number;
  /** The number by which the buyer finds their entry in the published draw. */
  ticket: number | null;
  buyerId: string;
  quantity: number;
  status: (typeof LINE_STATUSES)[number];
  orderId: string | null;
  joinedAt: number;
  /** The digest of the Idempotency-Key with which the buyer joined. */
  key: string | null;
}

/** `position` is 1 for the next to be served, and null for anyone who is not waiting. */
export type OwnPlace = Place & { saleId: string; position: number | null };

export interface LineQuery extends PageQuery {
  status?: Place['status'] | undefined;
  buyerId?: string | undefined;
}

export type JoinRequest = Pick<Place, 'buyerId' | 'quantity'>;

export const isInLine = ({ status }: Place) => status === 'entered' || status === 'waiting';

/** Refuses a direct purchase while the line has first right to the units. */
export function refuseByLine(sale: Sale): 'not_started' | 'sold_out' | undefined {
  if (awaitsDraw(sale)) return 'not_started';
  return sale.line.size > 0 ? 'sold_out' : undefined;
}

/** Whether the entries have closed, and some have yet to get their places. */
export const isDealing = (sale: Sale) => awaitsDraw(sale) && sale.line.draw?.closedAt !== null;

export function isDrawDue(sale: Sale, now: number): boolean {
  const { terms } = sale;
  return isDealing(sale) || (awaitsDraw(sale) && now >= terms.startsAt && !hasEnded(terms, terms.startsAt));
}

export function canServe(sale: Sale, now: number): boolean {
  return (
    sale.line.size > 0 && !awaitsDraw(sale) && availableOf(sale.counts) > 0 && !refuseByWindow(rulesOf(sale.terms), now)
  );
}

/** Why nobody can join the line now, if nobody can. */
export function refuseJoining(sale: Sale, now: number): Refusal | undefined {
  const { terms, line, counts } = sale;
  const shut = refuseByWindow(rulesOf(terms), now);
  if (awaitsDraw(sale)) {
    if (isDrawDue(sale, now)) return new Refusal('draw_closed');
    if (shut === 'ended') return new Refusal(shut);
    if (terms.paused) return new Refusal('paused');
  } else {
    if (!terms.waitlist) return new Refusal(line.draw ? 'draw_closed' : 'no_line');
    if (shut) return new Refusal(shut);
    if (line.size === 0 && availableOf(counts) > 0) return new Refusal('in_stock');
  }
  return line.size >= MAX_IN_LINE ? new Refusal('line_full') : undefined;
}
