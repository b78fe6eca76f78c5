import type { Actor, JournalEntry } from './journal.js';
import type { Wish } from './line.js';
import type { Order } from './order.js';
import type { Payment } from './payment.js';
import type { Sale } from './sale.js';

export const EVENT_TYPES = [
  'sale.created',
  'sale.updated',
  'sale.stock_changed',
  'sale.drawn',
  'order.held',
  'order.confirmed',
  'order.expired',
  'order.cancelled',
  'order.refunded',
  'order.updated',
  'payment.refund_due',
  'payment.refunded',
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
  subject:
    | { order: Order }
    | { payment: Payment }
    | { wish: Wish }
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

/** The order as it stood when it took this status. It is given as it stands now, with the end of its hold. */
export function orderWhen(status: Order['status'], order: Order): Order {
  const isPaid = status === 'confirmed' || status === 'refunded';
  return {
    ...order,
    status,
    reason: status === order.status ? order.reason : null,
    expiresAt: isPaid ? null : order.expiresAt,
    confirmedAt: isPaid ? order.confirmedAt : null,
  };
}
