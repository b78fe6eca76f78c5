import type { MovedStatus } from '../domain/journal.js';
import { isLive, type Order } from '../domain/order.js';
import { Refusal } from '../domain/refusal.js';
import type { Change } from './change.js';
import { closePaymentsSoon, paymentsOf } from './payment-rows.js';
import { type OrderRow, toOrder } from './tables.js';

/** Reads orders under the sale's lock, which is what keeps their status from changing before they are moved. */
export async function readOrders({ dialect, tx, sale }: Change, orderIds: string[]): Promise<Order[]> {
  const rows = await tx.selectFrom('doorbuster_orders').selectAll().where(dialect.oneOf('id', orderIds)).execute();
  return rows.filter((row) => row.sale_id === sale.id).map(toOrder);
}

/** The one way in which a recorded order changes status. It updates the objects too. */
export async function moveOrders(
  change: Change,
  orders: Order[],
  status: MovedStatus,
  reason: Order['reason'] = null,
): Promise<void> {
  if (orders.length === 0) return;
  const confirms = status === 'confirmed';
  const cells: Partial<OrderRow> = { status, reason, ...(confirms && { confirmed_at: change.now }) };
  const ids = orders.map((order) => order.id);
  await change.tx.updateTable('doorbuster_orders').set(cells).where(change.dialect.oneOf('id', ids)).execute();
  for (const order of orders) {
    const { id: orderId, buyerId, quantity, unitPrice, status: from } = order;
    change.append({ type: `order.${status}`, orderId, buyerId, quantity, unitAmount: unitPrice.amount, from });
    Object.assign(order, { status, reason }, confirms && { confirmedAt: change.now, expiresAt: null });
  }
}

/**
 * Ends those of the holds that are still open and whose time has come. Returns how many that was. A hold with an open
 * payment gets `graceMs` more, in which its provider is asked.
 */
export async function expireHolds(change: Change, orderIds: string[], graceMs: number): Promise<number> {
  const orders = await readOrders(change, orderIds);
  const payments = await paymentsOf(change.dialect, change.tx, orderIds);
  const paying = new Set(payments.filter(({ status }) => status === 'pending').map(({ orderId }) => orderId));
  const due = orders.filter(
    ({ id, status, expiresAt }) =>
      status === 'held' && (expiresAt ?? Infinity) + (paying.has(id) ? graceMs : 0) <= change.now,
  );
  await moveOrders(change, due, 'expired');
  return due.length;
}

export async function cancelOrder(change: Change, order: Order, by: 'buyer' | 'admin'): Promise<Order | Refusal> {
  if (order.status === 'cancelled') return order;
  if (order.status !== 'held') return wrongStatus(order, 'Only a held order can be cancelled.');
  await moveOrders(change, [order], 'cancelled', `cancelled_by_${by}`);
  await closePaymentsSoon(change.tx, order.id, change.now);
  return order;
}

/** Null erases the details. They never enter the journal, which cannot be erased. */
export async function setDetails(change: Change, order: Order, details: Order['details']): Promise<Order | Refusal> {
  if (JSON.stringify(details) === JSON.stringify(order.details)) return order;
  if (details !== null && !isLive(order.status)) {
    return wrongStatus(order, 'Only a held or confirmed order takes details.');
  }
  await change.tx
    .updateTable('doorbuster_orders')
    .set({ details: details && JSON.stringify(details) })
    .where('id', '=', order.id)
    .execute();
  change.append({ type: 'order.updated', orderId: order.id, status: order.status });
  return { ...order, details };
}

export function wrongStatus(order: Order, rule: string): Refusal {
  return new Refusal('invalid_status', `This order is ${order.status}. ${rule}`);
}
