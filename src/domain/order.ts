import type { Money } from './money.js';
import { needsCheckout, type Shipping } from './questions.js';
import type { Refund } from './refund.js';
import type { RefusalCode } from './refusal.js';
import type { Sale } from './sale.js';
import type { Turn } from './turn.js';

export const ORDER_STATUSES = ['queued', 'held', 'confirmed', 'expired', 'cancelled', 'failed', 'refunded'] as const;

export type OrderStatus = (typeof ORDER_STATUSES)[number];

/**
 * A buyer is barred from a sale once their failed, expired and cancelled orders in it reach this number plus the
 * sale's limit.
 */
export const MAX_VOID_ORDERS = 100;
export const MAX_DETAIL_CHANGES = 50;
/** By one search. */
export const MAX_FOUND = 100;

/** A buyer's request for units, before the gate has seen it. Its id becomes the order's. */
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

/** Something that was paid for beside the units, such as freight. */
export interface Charge {
  name: string;
  amount: Money;
}

/** What the shop may set on an order. */
export interface ShopFields {
  reference: string | null;
  metadata: Record<string, unknown>;
  detailsLocked: boolean;
}

export interface Order extends ShopFields {
  id: string;
  saleId: string;
  sku: string | null;
  title: string;
  buyerId: string;
  quantity: number;
  unitPrice: Money;
  status: OrderStatus;
  reason: RefusalCode | 'too_many_orders' | 'cancelled_by_buyer' | 'cancelled_by_admin' | null;
  createdAt: number;
  expiresAt: number | null;
  confirmedAt: number | null;
  details: Record<string, unknown> | null;
  /** How often its buyer has changed the details. */
  detailChanges: number;
  refundedQuantity: number;
  /** Oldest first. Undefined if it has none, which saves reading them. */
  refunds: Refund[] | undefined;
  turn: Turn | null;
  charges: readonly Charge[];
  /** As it was when the buyer chose it. */
  shipping: Shipping | null;
}

/** As in a new order. Orders share these values. */
export const NO_EXTRAS = {
  reference: null,
  metadata: Object.freeze({}),
  detailsLocked: false,
  charges: Object.freeze([]),
  shipping: null,
};

/** Names an order. A buyer's own command must also say whose it is. */
export type OrderRef = Pick<Order, 'id' | 'saleId'> & { buyerId?: string };

/** The ledger's answer to a claim. The ids differ when the claim's key had already placed an order. */
export interface Outcome {
  claimId: string;
  order: Order;
}

export const sumOfCharges = (charges: readonly Charge[]) => charges.reduce((sum, { amount }) => sum + amount.amount, 0);

export function totalOf({ unitPrice, quantity, charges, shipping }: Order): Money {
  const amount = unitPrice.amount * quantity + sumOfCharges(charges) + (shipping?.fee.amount ?? 0);
  return { amount, currency: unitPrice.currency };
}

/** An order in one of these takes stock and counts toward its buyer's limit. */
export const LIVE_STATUSES: readonly OrderStatus[] = ['held', 'confirmed'];
/** An order in one of these came to nothing. */
export const VOID_STATUSES: readonly OrderStatus[] = ['failed', 'expired', 'cancelled'];

/** The units that take stock and count toward the buyer's limit. */
export function liveUnitsOf(order: Pick<Order, 'status' | 'quantity' | 'refundedQuantity'>): number {
  return isLive(order.status) ? order.quantity - order.refundedQuantity : 0;
}

export const isErasure = (details: Order['details']) => Object.keys(details ?? {}).length === 0;

export function isAtVoidBound(voidOrders: number, { terms }: Sale): boolean {
  return voidOrders >= MAX_VOID_ORDERS + terms.limitPerBuyer;
}

/** What the shop cancels is not held against the buyer. */
export function isUnpaidHold({ status, reason }: Pick<Order, 'status' | 'reason'>): boolean {
  return status === 'expired' || (status === 'cancelled' && reason === 'cancelled_by_buyer');
}

export function isAtUnpaidBound(unpaidHolds: number, { terms }: Sale): boolean {
  return terms.maxUnpaidHolds !== null && unpaidHolds >= terms.maxUnpaidHolds;
}

export function isLive(status: OrderStatus): boolean {
  return LIVE_STATUSES.includes(status);
}

/** A buyer's key in a sale as one string. A sale's id and a digest hold no space, so no two share a string. */
export function buyerKey(saleId: string, { buyerId, key }: Pick<Attempt, 'buyerId' | 'key'>): string {
  return `${saleId} ${key} ${buyerId}`;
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
    detailChanges: 0,
    refundedQuantity: 0,
    refunds: undefined,
    turn: null,
    reference: null,
    metadata: NO_EXTRAS.metadata,
    detailsLocked: false,
    charges: NO_EXTRAS.charges,
    shipping: null,
  };
}

export function placedOrder(sale: Sale, claim: Claim, now: number): Order {
  const order = queuedOrder(sale, claim, now);
  if (claim.unitAmount === 0 && !needsCheckout(sale.terms)) {
    order.status = 'confirmed';
    order.confirmedAt = now;
  } else {
    order.status = 'held';
    order.expiresAt = now + sale.terms.holdSeconds * 1000;
  }
  return order;
}

export function failedOrder(sale: Sale, claim: Claim, now: number, reason: RefusalCode | 'too_many_orders'): Order {
  return { ...queuedOrder(sale, claim, now), status: 'failed', reason };
}
