import type { Kysely } from 'kysely';
import type { Actor, Commit } from '../domain/journal.js';
import type { Place } from '../domain/line.js';
import type { Order, OrderStatus } from '../domain/order.js';
import type { Payment } from '../domain/payment.js';
import type { Sale } from '../domain/sale.js';
import { readEntries } from './journal-text.js';

export interface SaleRow {
  id: string;
  uid: string;
  shards: number;
  stock: number;
  held: number;
  sold: number;
  seq: number;
  tag: string;
  order_count: number;
  created_at: number;
  changed_at: number;
  terms: string;
  line: string;
  group_id: string | null;
  /** When it joined that group. Earlier orders were not held to the group's limit. */
  grouped_at: number;
}

export interface OrderRow {
  sale_id: string;
  /** The order's place among its sale's, in commit order. */
  number: number;
  id: string;
  buyer_id: string;
  request_key: string | null;
  quantity: number;
  unit_amount: number;
  currency: string;
  sku: string | null;
  title: string;
  status: OrderStatus;
  reason: Order['reason'];
  created_at: number;
  expires_at: number | null;
  confirmed_at: number | null;
  details: string | null;
}

/** One row for each commit, so that a batch of orders costs the journal one insert. */
export interface JournalRow {
  sale_id: string;
  seq: number;
  tag: string;
  after_seq: number;
  after_tag: string;
  at: number;
  actor: Actor;
  stock: number;
  held: number;
  sold: number;
  /** How many of the entries placed an order. */
  placed: number;
  /** The feed position of the last entry, or 0 until it has been given one. */
  place: number;
  entries: string;
}

export interface PlaceRow {
  sale_id: string;
  /** The key. It never changes, or InnoDB would move the row and each of its index entries in a draw. */
  first_place: number;
  place: number;
  ticket: number | null;
  buyer_id: string;
  quantity: number;
  status: Place['status'];
  order_id: string | null;
  joined_at: number;
}

export interface PaymentRow {
  id: string;
  order_id: string;
  sale_id: string;
  provider: string;
  reference: string;
  amount: number;
  currency: string;
  status: Payment['status'];
  reason: Payment['reason'];
  created_at: number;
  managed: number;
  checkout: string | null;
  refund_due_at: number | null;
  check_at: number | null;
  error: string | null;
}

/** The prefix lets Doorbuster share a database with a shop that has `orders` of its own. */
export interface Tables {
  doorbuster_migrations: { name: string };
  /** One row: a random id, which tells this ledger from any other, and the last position in the feed. */
  doorbuster_identity: { id: string; events: number };
  doorbuster_destinations: { id: string; version: number; state: string };
  doorbuster_sales: SaleRow;
  doorbuster_groups: { id: string; title: string; limit_per_buyer: number; limited_at: number };
  doorbuster_line: PlaceRow;
  doorbuster_orders: OrderRow;
  doorbuster_order_aliases: { id: string; order_id: string };
  doorbuster_journal: JournalRow;
  doorbuster_refusals: { sale_id: string; code: string; total: number };
  doorbuster_payments: PaymentRow;
  doorbuster_stock_changes: { sale_id: string; request_key: string; delta: number };
}

export type Db = Kysely<Tables>;

export function toSale(row: SaleRow): Sale {
  return {
    id: row.id,
    uid: row.uid,
    shards: row.shards,
    createdAt: row.created_at,
    terms: JSON.parse(row.terms),
    line: JSON.parse(row.line),
    counts: { stock: row.stock, held: row.held, sold: row.sold },
    head: { seq: row.seq, tag: row.tag },
  };
}

export function toOrder(row: OrderRow): Order {
  return {
    id: row.id,
    saleId: row.sale_id,
    sku: row.sku,
    title: row.title,
    buyerId: row.buyer_id,
    quantity: row.quantity,
    unitPrice: { amount: row.unit_amount, currency: row.currency },
    status: row.status,
    reason: row.reason,
    createdAt: row.created_at,
    // The row keeps it, for the events of the time when the order was held.
    expiresAt: row.confirmed_at === null ? row.expires_at : null,
    confirmedAt: row.confirmed_at,
    details: row.details === null ? null : JSON.parse(row.details),
  };
}

export function toCommit(row: JournalRow): Commit {
  return {
    after: { seq: row.after_seq, tag: row.after_tag },
    head: { seq: row.seq, tag: row.tag },
    at: row.at,
    actor: row.actor,
    entries: readEntries(row.entries),
    counts: { stock: row.stock, held: row.held, sold: row.sold },
  };
}

export function toPayment(row: PaymentRow): Payment {
  return {
    id: row.id,
    orderId: row.order_id,
    saleId: row.sale_id,
    provider: row.provider,
    reference: row.reference,
    amount: { amount: row.amount, currency: row.currency },
    status: row.status,
    reason: row.reason,
    createdAt: row.created_at,
    managed: row.managed === 1,
    checkout: row.checkout === null ? null : JSON.parse(row.checkout),
    refundDueAt: row.refund_due_at,
    checkAt: row.check_at,
    error: row.error,
  };
}

export function toPlace({ place, ticket, quantity, status, ...row }: PlaceRow): Place {
  return { place, ticket, quantity, status, buyerId: row.buyer_id, orderId: row.order_id, joinedAt: row.joined_at };
}
