import type { Money } from './money.js';
import type { RefusalCode } from './refusal.js';
import type { Sale } from './sale.js';

export const ORDER_STATUSES = ['queued', 'held', 'confirmed', 'expired', 'cancelled', 'failed', 'refunded'] as const;

export type OrderStatus = (typeof ORDER_STATUSES)[number];

/** A buyer's wish for units, before the gate has seen it. Its id becomes the order's. */
export interface Attempt {
  id: string;
  buyerId: string;
  quantity: number;
  /** The digest of the Idempotency-Key. */
  key: string | null;
  /** The price that the buyer was shown, if they said. */
  unitAmount?: number | undefined;
}

/** An attempt that the gate admitted, at the price then in force. */
export interface Claim extends Attempt {
  unitAmount: number;
}

export interface Order {
  id: string;
  saleId: string;
  sku: string | null;
  title: string;
  buyerId: string;
  quantity: number;
  unitPrice: Money;
  status: OrderStatus;
  reason: RefusalCode | 'cancelled_by_buyer' | 'cancelled_by_admin' | null;
  createdAt: number;
  expiresAt: number | null;
  confirmedAt: number | null;
  details: Record<string, unknown> | null;
}

/** The ledger's answer to a claim. The ids differ when the claim's key had already placed an order. */
export interface Outcome {
  claimId: string;
  order: Order;
}

export function totalOf({ unitPrice, quantity }: Order): Money {
  return { amount: unitPrice.amount * quantity, currency: unitPrice.currency };
}

/** Whether an order in this status takes stock and counts toward its buyer's limit. */
export function isLive(status: OrderStatus): boolean {
  return status === 'held' || status === 'confirmed';
}

/** A buyer's key as one string, within one sale. A digest holds no space, so no two pairs share a string. */
export function buyerKey({ buyerId, key }: Pick<Attempt, 'buyerId' | 'key'>): string {
  return `${key} ${buyerId}`;
}

export function queuedOrder(sale: Sale, claim: Claim, now: number): Order {
  return {
    id: claim.id,
    saleId: sale.id,
    sku: sale.terms.sku,
    title: sale.terms.title,
    buyerId: claim.buyerId,
    quantity: claim.quantity,
    unitPrice: { amount: claim.unitAmount, currency: sale.terms.price.currency },
    status: 'queued',
    reason: null,
    createdAt: now,
    expiresAt: null,
    confirmedAt: null,
    details: null,
  };
}

export function placedOrder(sale: Sale, claim: Claim, now: number): Order {
  const order = queuedOrder(sale, claim, now);
  if (claim.unitAmount === 0) {
    order.status = 'confirmed';
    order.confirmedAt = now;
  } else {
    order.status = 'held';
    order.expiresAt = now + sale.terms.holdSeconds * 1000;
  }
  return order;
}

export function failedOrder(sale: Sale, claim: Claim, now: number, reason: RefusalCode): Order {
  return { ...queuedOrder(sale, claim, now), status: 'failed', reason };
}

/** Whether two orders of one sale differ at most in id, buyer and quantity, as nearly all of a batch do. */
export function isLike(order: Order, model: Order): boolean {
  return (
    order.createdAt === model.createdAt &&
    order.status === model.status &&
    order.reason === model.reason &&
    order.expiresAt === model.expiresAt &&
    order.confirmedAt === model.confirmedAt &&
    order.unitPrice.amount === model.unitPrice.amount &&
    order.title === model.title &&
    order.sku === model.sku &&
    order.details === model.details
  );
}
