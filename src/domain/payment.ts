import { type Money, sameMoney } from './money.js';
import { type Order, totalOf } from './order.js';
import { Refusal } from './refusal.js';

export const PAYMENT_STATUSES = ['pending', 'applied', 'closed', 'refund_due', 'refunded'] as const;
export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];
export type RefundReason =
  'wrong_amount' | 'too_late' | 'already_paid' | 'order_closed' | 'order_refunded' | 'order_lost';

export const DEVICES = ['desktop', 'mobile'] as const;
export type Device = (typeof DEVICES)[number];

export const MAX_GRACE_SECONDS = 60;
export const MAX_PAYMENTS_AN_ORDER = 20;
/** A refund is stuck once it has failed for this long, or has been due for the second, whatever its provider says. */
export const STUCK_FAILING_MS = 5 * 60_000;
export const STUCK_WAITING_MS = 24 * 3_600_000;

/** A way to pay, as a provider opened it. */
export interface Checkout {
  /** What to do with `url`: send the buyer there, or show it as a QR code. */
  type: 'redirect' | 'qr';
  url: string;
  /** After this the link may not open, and a buyer who asks again gets a new one. */
  opensUntil: number;
  /** After this the provider takes no money for it. */
  payableUntil: number;
  /** The provider's name for the checkout, if it does not go by ours. */
  handle?: string;
}

export interface Payment {
  /** Also the order number and the refund number at the provider. */
  id: string;
  orderId: string;
  saleId: string;
  provider: string;
  /** The provider's own name for the money, unique with the provider. Until there is money, our id. */
  reference: string;
  amount: Money;
  status: PaymentStatus;
  /** Why the money goes back. */
  reason: RefundReason | null;
  createdAt: number;
  /** False if the shop took the money itself, and so has to pay it back itself. */
  managed: boolean;
  checkout: (Checkout & { device: Device; returnUrl: string }) | null;
  refundDueAt: number | null;
  /** When the provider is next asked about it. */
  checkAt: number | null;
  /** How long the provider has failed to answer about it since the hold ended, without any delay of our own. */
  silentMs: number | null;
  /** Why the provider failed the last time. */
  error: string | null;
}

export type NewPayment = Pick<Payment, 'id' | 'provider'> & { checkout: NonNullable<Payment['checkout']> };

/** Word that money was taken. */
export interface Receipt extends Pick<Payment, 'provider' | 'reference'> {
  /** Without it, the order's total. */
  amount?: Money;
  /** Set if the money came through a checkout of ours. */
  paymentId?: string;
}

/**
 * Why this money cannot confirm this order, or null if it can.
 * `fitsAgain` says whether stock and limit would let an expired order take its units back.
 */
export function refundReasonFor(order: Order, amount: Money, fitsAgain: boolean): RefundReason | null {
  if (order.status === 'confirmed') return 'already_paid';
  if (order.status !== 'held' && order.status !== 'expired') return 'order_closed';
  if (!sameMoney(amount, totalOf(order))) return 'wrong_amount';
  return order.status === 'expired' && !fitsAgain ? 'too_late' : null;
}

export function isAwaitingMoney({ status }: Payment): boolean {
  return status === 'pending' || status === 'closed';
}

/** How long a hold outlives its time for a payment that is still open. */
export interface Grace {
  /** For a provider that does not answer. */
  ms: number;
  /** Those that are set up, and so will be asked. */
  providers: string[];
}

/**
 * Whether a hold that is over must wait to hear of this payment. Only its provider's silence uses up the grace.
 */
export function isWorthWaitingFor(payment: Payment, holdEndedAt: number, grace: Grace, now: number): boolean {
  if (payment.status !== 'pending') return false;
  const silentMs = grace.providers.includes(payment.provider) ? payment.silentMs : now - holdEndedAt;
  return silentMs === null || silentMs < grace.ms;
}

export function isStuck({ status, refundDueAt, error }: Payment, now: number): boolean {
  return status === 'refund_due' && now - (refundDueAt ?? now) >= (error ? STUCK_FAILING_MS : STUCK_WAITING_MS);
}

/** The payment that a buyer who asks again should be given again. */
export function reusable(
  payments: Payment[],
  wanted: { provider: string; device: Device; returnUrl: string },
  now: number,
): Payment | undefined {
  return payments.find(
    ({ status, provider, checkout }) =>
      status === 'pending' &&
      provider === wanted.provider &&
      checkout?.device === wanted.device &&
      checkout.returnUrl === wanted.returnUrl &&
      checkout.opensUntil > now,
  );
}

/** Why the order cannot get another way to pay now, if it cannot. */
export function refusePaying(order: Order, payments: Payment[], now: number): Refusal | undefined {
  if (order.status !== 'held')
    return new Refusal('invalid_status', `This order is ${order.status}. Only a held order can be paid.`);
  if ((order.expiresAt ?? 0) <= now) return new Refusal('invalid_status', 'The time to pay for this order is over.');
  if (payments.length < MAX_PAYMENTS_AN_ORDER) return undefined;
  return new Refusal(
    'invalid_status',
    `This order has had ${MAX_PAYMENTS_AN_ORDER} ways to pay. Use one of them, or cancel it.`,
    'too_many_payments',
  );
}

/** Notices get lost, so an open payment is looked up now and then, ever more rarely, and when its hold ends. */
export function nextLookUp(createdAt: number, holdEndsAt: number, now: number): number {
  return Math.min(holdEndsAt, now + Math.max(60_000, 3 * (now - createdAt)));
}
