import type { History } from '../history.js';
import type { Complain, Facts } from './facts.js';

/** The provider keeps exactly the money of confirmed orders. */
export function checkMoney({ undone }: History, { orders, payments, trades }: Facts, complain: Complain): void {
  const confirmed = new Map(
    orders
      .filter(({ status }) => status === 'confirmed')
      .map((order) => [order.id, order.unit_amount * order.quantity]),
  );
  const byId = new Map(payments.map((payment) => [payment.id, payment]));
  for (const { id, state, amount, refunds } of trades) {
    const payment = byId.get(id);
    const kept = state === 'paid' ? amount - [...refunds.values()].reduce((sum, refund) => sum + refund.amount, 0) : 0;
    const owed = payment?.status === 'applied' ? (confirmed.get(payment.order_id) ?? 0) : 0;
    if (payment?.status === 'applied') confirmed.delete(payment.order_id);
    if (kept !== owed && !undone?.trades.has(id))
      complain(
        `money: the provider keeps ${kept} of payment ${id}, which is ${payment?.status} for goods worth ${owed}`,
      );
  }
  for (const { managed, status, order_id } of payments)
    if (!managed && status === 'applied') confirmed.delete(order_id);
  for (const orderId of confirmed.keys()) complain(`money: order ${orderId} is confirmed, and nobody paid`);
}
