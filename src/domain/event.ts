import type { Actor, JournalEntry } from './journal.js';
import type { JoinRequest } from './line.js';
import type { Order } from './order.js';
import type { Payment } from './payment.js';
import type { Refund } from './refund.js';
import type { Sale } from './sale.js';

export const EVENT_TYPES = [
  'sale.created',
  'sale.updated',
  'sale.stock_changed',
  'sale.drawn',
  'sale.deleted',
  'order.held',
  'order.confirmed',
  'order.expired',
  'order.cancelled',
  'order.partly_refunded',
  'order.refunded',
  'order.updated',
  'payment.refund_due',
  'payment.refunded',
  'payment.disputed',
  'refund.due',
  'refund.done',
  'refund.failed',
  'line.joined',
  'line.left',
  'line.served',
  'line.passed',
] as const satisfies JournalEntry['type'][];
export type EventType = (typeof EVENT_TYPES)[number];

/** The cursor that comes before the first event. */
export const FEED_START = '0';

/** A journal entry, with what it was about as that stood at the time. */
export interface FeedEvent {
  id: string;
  /** Its place among the events of all sales. */
  position: number;
  /** Its place among its sale's. */
  seq: number;
  type: EventType;
  saleId: string;
  at: number;
  actor: Actor;
  keyName: string | null;
  test: boolean;
  subject:
    | { order: Order }
    | { payment: Payment }
    | { refund: Refund }
    | { request: JoinRequest }
    | { sale: Sale; change?: { delta: number; note: string | null } };
}

/** The commit's random tag keeps a restored database from giving an old id to a new event. */
export function eventId(tag: string, seq: number): string {
  return `${tag}-${seq}`;
}

export function readEventId(id: string): { tag: string; seq: number } {
  const [tag = '', seq] = id.split('-');
  return { tag, seq: Number(seq) };
}

/**
 * Rebuilds the order as it was at an event that left it in `status`. `order` is how it stands now, with the time at
 * which its hold was to end.
 */
export function orderWhen(status: Order['status'], order: Order, { seq, at }: Pick<FeedEvent, 'seq' | 'at'>): Order {
  const isPaid = status === 'confirmed' || status === 'refunded';
  const refunds = (order.refunds ?? [])
    .filter((refund) => (refund.seq === null ? refund.createdAt <= at : refund.seq <= seq))
    .map((refund) => ((refund.doneAt ?? at) > at ? refundWhen('due', refund) : refund));
  const givenUp = refunds.reduce((sum, { quantity }) => sum + quantity, 0);
  return {
    ...order,
    refunds,
    refundedQuantity: status === 'refunded' ? order.quantity : status === 'confirmed' ? givenUp : 0,
    turn: null,
    charges: isPaid ? order.charges : [],
    status,
    reason: status === order.status ? order.reason : null,
    expiresAt: isPaid ? null : order.expiresAt,
    confirmedAt: isPaid ? order.confirmedAt : null,
  };
}

/** The payment as it stood at the entry, as far as the entry tells. */
export function paymentWhen(entry: JournalEntry & { paymentId: string }, payment: Payment): Payment {
  if (entry.type === 'payment.disputed') return { ...payment, dispute: { id: '', status: entry.dispute }, error: null };
  return { ...payment, status: entry.type === 'payment.refunded' ? 'refunded' : 'refund_due', error: null };
}

export function refundWhen(status: Refund['status'], refund: Refund): Refund {
  const doneAt = status === 'done' ? refund.doneAt : null;
  return status === refund.status ? refund : { ...refund, status, doneAt, error: null };
}
