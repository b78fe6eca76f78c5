import { sql } from 'kysely';
import type { Order } from '../../domain/order.js';
import { groupBy } from '../../domain/page.js';
import { type Refund, stuckAtOf } from '../../domain/refund.js';
import type { Dialect } from '../dialects/dialect.js';
import type { Db, RefundRow } from '../tables.js';

export function toRefund(row: RefundRow): Refund {
  return {
    id: row.id,
    orderId: row.order_id,
    saleId: row.sale_id,
    paymentId: row.payment_id,
    provider: row.provider,
    amount: { amount: row.amount, currency: row.currency },
    quantity: row.quantity,
    status: row.status,
    reason: row.reason,
    source: row.source,
    managed: row.managed === 1,
    reference: row.reference,
    attempt: row.attempt,
    key: row.request_key,
    seq: row.seq,
    createdAt: row.created_at,
    doneAt: row.done_at,
    checkAt: row.check_at,
    failingSince: row.failing_since,
    error: row.error,
  };
}

export function toRefundRow(refund: Refund): RefundRow {
  return {
    id: refund.id,
    order_id: refund.orderId,
    sale_id: refund.saleId,
    payment_id: refund.paymentId,
    provider: refund.provider,
    amount: refund.amount.amount,
    currency: refund.amount.currency,
    quantity: refund.quantity,
    status: refund.status,
    reason: refund.reason,
    source: refund.source,
    managed: Number(refund.managed),
    reference: refund.reference,
    attempt: refund.attempt,
    request_key: refund.key,
    seq: refund.seq,
    created_at: refund.createdAt,
    done_at: refund.doneAt,
    check_at: refund.checkAt,
    failing_since: refund.failingSince,
    stuck_at: stuckAtOf(refund),
    error: refund.error,
  };
}

export const inOrderMade = (a: Refund, b: Refund) =>
  (a.seq ?? 0) - (b.seq ?? 0) || a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1);

export const selectRefundsOf = ({ oneOf, byIndex }: Dialect, orderIds: string[]) =>
  sql<RefundRow>`select * from doorbuster_refunds ${byIndex('doorbuster_refunds_order')}
    where ${oneOf('order_id', orderIds)}`;

/** Gives orders that have just been read their refunds. Most have none, and cost no read. */
export async function fillInRefunds(dialect: Dialect, db: Db, orders: Iterable<Order>): Promise<void> {
  const some = [...orders].filter(({ refunds }) => refunds !== undefined);
  if (some.length === 0) return;
  const { rows } = await selectRefundsOf(dialect, [...new Set(some.map(({ id }) => id))]).execute(db);
  const byOrder = groupBy(rows.map(toRefund).sort(inOrderMade), ({ orderId }) => orderId);
  for (const order of some) order.refunds = byOrder.get(order.id) ?? [];
}
