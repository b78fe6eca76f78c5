import { refuseByUnits } from '../domain/decision.js';
import { newId } from '../domain/ids.js';
import { type Order, totalOf } from '../domain/order.js';
import { type Payment, type Receipt, refundReasonFor } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import { availableOf } from '../domain/sale.js';
import type { Change } from './change.js';
import { unitsOfBuyers } from './order-lookups.js';
import { moveOrders, wrongStatus } from './order-writes.js';
import { toPayment } from './tables.js';

async function fitsAgain({ dialect, tx, sale }: Change, { buyerId, quantity }: Order): Promise<boolean> {
  const units = (await unitsOfBuyers(dialect, tx, sale.id, [buyerId])).get(buyerId) ?? 0;
  return !refuseByUnits(quantity, units, sale.terms.limitPerBuyer, availableOf(sale.counts));
}

/** Stores money that was taken. It either confirms the order or is due back; it is never dropped. */
export async function receivePayment(change: Change, order: Order, receipt: Receipt): Promise<Order | Refusal> {
  const { provider, reference, amount = totalOf(order) } = receipt;
  const earlier = await change.tx
    .selectFrom('doorbuster_payments')
    .select('order_id')
    .where('provider', '=', provider)
    .where('reference', '=', reference)
    .executeTakeFirst();
  if (earlier?.order_id === order.id) return order;
  if (earlier) return new Refusal('already_exists', `This reference is a payment for order ${earlier.order_id}.`);
  if (amount.amount === 0) return wrongStatus(order, 'A free order takes no payment.');

  const reason = refundReasonFor(order, amount, order.status === 'expired' && (await fitsAgain(change, order)));

  const id = newId(change.now);
  await change.tx
    .insertInto('doorbuster_payments')
    .values({
      id,
      order_id: order.id,
      sale_id: order.saleId,
      provider,
      reference,
      ...amount,
      status: reason ? 'refund_due' : 'applied',
      reason,
      created_at: change.now,
    })
    .execute();
  if (reason) change.append({ type: 'payment.refund_due', paymentId: id, orderId: order.id });
  else await moveOrders(change, [order], 'confirmed');
  return order;
}

/** Without `restock` the units leave the sale for good. */
export async function refundOrder(change: Change, order: Order, restock: boolean): Promise<Order | Refusal> {
  if (order.status === 'refunded') return order;
  if (order.status !== 'confirmed') return wrongStatus(order, 'Only a confirmed order can be refunded.');

  await moveOrders(change, [order], 'refunded');
  if (!restock) {
    change.append({ type: 'sale.stock_changed', delta: -order.quantity, note: `Refund of order ${order.id}` });
  }
  const payments = await change.tx
    .selectFrom('doorbuster_payments')
    .select(['id', 'status'])
    .where('order_id', '=', order.id)
    .execute();
  for (const { id } of payments.filter(({ status }) => status === 'applied')) {
    await change.tx
      .updateTable('doorbuster_payments')
      .set({ status: 'refund_due', reason: 'order_refunded' })
      .where('id', '=', id)
      .execute();
    change.append({ type: 'payment.refund_due', paymentId: id, orderId: order.id });
  }
  return order;
}

export async function markRefunded(change: Change, paymentId: string): Promise<Payment | Refusal> {
  const payment = toPayment(
    await change.tx.selectFrom('doorbuster_payments').selectAll().where('id', '=', paymentId).executeTakeFirstOrThrow(),
  );
  if (payment.status === 'refunded') return payment;
  if (payment.status !== 'refund_due') {
    return new Refusal('invalid_status', `This payment is ${payment.status}, and no refund of it is due.`);
  }
  await change.tx.updateTable('doorbuster_payments').set({ status: 'refunded' }).where('id', '=', paymentId).execute();
  change.append({ type: 'payment.refunded', paymentId, orderId: payment.orderId });
  return { ...payment, status: 'refunded' };
}
