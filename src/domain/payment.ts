import { type Money, sameMoney } from './money.js';
import { type Order, totalOf } from './order.js';

export const PAYMENT_STATUSES = ['pending', 'applied', 'closed', 'refund_due', 'refunded'] as const;

export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

export type RefundReason = 'wrong_amount' | 'too_late' | 'already_paid' | 'order_closed' | 'order_refunded';

export interface Payment {
  id: string;
  orderId: string;
  saleId: string;
  provider: string;
  /** The provider's own name for the payment. Unique with the provider. */
  reference: string;
  amount: Money;
  status: PaymentStatus;
  /** Why the money goes back. */
  reason: RefundReason | null;
  createdAt: number;
}

/** Word that money was taken. Without an amount, it is the order's total. */
export type Receipt = Pick<Payment, 'provider' | 'reference'> & { amount?: Money };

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
