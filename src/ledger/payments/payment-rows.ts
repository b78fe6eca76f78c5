import { sql } from 'kysely';
import type { Payment } from '../../domain/payment.js';
import type { Dialect } from '../dialects/dialect.js';
import type { PaymentRow } from '../tables.js';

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
    silentMs: row.silent_ms,
    error: row.error,
  };
}

export function toPaymentRow(payment: Payment): PaymentRow {
  return {
    id: payment.id,
    order_id: payment.orderId,
    sale_id: payment.saleId,
    provider: payment.provider,
    reference: payment.reference,
    amount: payment.amount.amount,
    currency: payment.amount.currency,
    status: payment.status,
    reason: payment.reason,
    created_at: payment.createdAt,
    managed: Number(payment.managed),
    checkout: payment.checkout && JSON.stringify(payment.checkout),
    refund_due_at: payment.refundDueAt,
    check_at: payment.checkAt,
    silent_ms: payment.silentMs,
    error: payment.error,
  };
}

export const oldestFirst = (a: Payment, b: Payment) => (a.id < b.id ? -1 : 1);

export const selectPayments = ({ oneOf }: Dialect, ids: string[]) =>
  sql<PaymentRow>`select * from doorbuster_payments where ${oneOf('id', ids)}`;

export const selectPaymentsOf = ({ oneOf, byIndex }: Dialect, orderIds: string[]) =>
  sql<PaymentRow>`select * from doorbuster_payments ${byIndex('doorbuster_payments_order')}
    where ${oneOf('order_id', orderIds)}`;
