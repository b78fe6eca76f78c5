import { sql } from 'kysely';
import type { Payment } from '../domain/payment.js';
import type { Dialect } from './dialects/dialect.js';
import { type Db, type PaymentRow, toPayment } from './tables.js';

export async function paymentById(db: Db, id: string): Promise<Payment | undefined> {
  const row = await db.selectFrom('doorbuster_payments').selectAll().where('id', '=', id).executeTakeFirst();
  return row && toPayment(row);
}

export async function paymentByReference(db: Db, provider: string, reference: string): Promise<Payment | undefined> {
  const row = await db
    .selectFrom('doorbuster_payments')
    .selectAll()
    .where('provider', '=', provider)
    .where('reference', '=', reference)
    .executeTakeFirst();
  return row && toPayment(row);
}

export async function paymentsOf(dialect: Dialect, db: Db, orderIds: string[]): Promise<Payment[]> {
  if (orderIds.length === 0) return [];
  const rows = await db
    .selectFrom('doorbuster_payments')
    .selectAll()
    .where(dialect.oneOf('order_id', orderIds))
    .execute();
  return rows.map(toPayment).sort((a, b) => (a.id < b.id ? -1 : 1));
}

function toRow(payment: Payment): PaymentRow {
  const { id, provider, reference, amount, status, reason, error } = payment;
  return {
    ...{ id, provider, reference, ...amount, status, reason, error },
    order_id: payment.orderId,
    sale_id: payment.saleId,
    created_at: payment.createdAt,
    managed: Number(payment.managed),
    checkout: payment.checkout && JSON.stringify(payment.checkout),
    refund_due_at: payment.refundDueAt,
    check_at: payment.checkAt,
  };
}

export async function insertPayment(db: Db, payment: Payment): Promise<Payment> {
  await db.insertInto('doorbuster_payments').values(toRow(payment)).execute();
  return payment;
}

export async function updatePayment(db: Db, payment: Payment): Promise<Payment> {
  const { id, ...cells } = toRow(payment);
  await db.updateTable('doorbuster_payments').set(cells).where('id', '=', id).execute();
  return payment;
}

/** Has the order's open payments closed at their providers, since none of them can be of use any more. */
export async function closePaymentsSoon(db: Db, orderId: string, now: number): Promise<void> {
  await db
    .updateTable('doorbuster_payments')
    .set({ check_at: now })
    .where('order_id', '=', orderId)
    // Written so that the index on status cannot serve it: that would visit every open payment.
    .where(sql<boolean>`(case when status = 'pending' then 1 else 0 end) = 1`)
    .execute();
}
