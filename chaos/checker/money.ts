import type { Json } from '../../test/support/client.js';
import type { History } from '../history.js';
import type { Complain, Facts } from './facts.js';

const sumOf = (items: Iterable<{ amount: number }>) => [...items].reduce((sum, { amount }) => sum + amount, 0);

const feeOf = ({ extras }: Json): number => JSON.parse(extras ?? '{}').shipping?.fee.amount ?? 0;

/** The provider keeps exactly the money of confirmed orders, less the refunds that the books show. */
export function checkMoney(history: History, { orders, payments, refunds, trades }: Facts, complain: Complain): void {
  const confirmed = new Map(
    orders
      .filter(({ status }) => status === 'confirmed')
      .map((order) => [order.id, order.unit_amount * order.quantity + feeOf(order)]),
  );
  const byId = new Map(payments.map((payment) => [payment.id, payment]));
  const refundedOf = (id: string) => sumOf(refunds.filter((refund) => refund.payment_id === id));
  // A restore undoes what the provider did since the backup, and also an earlier refund whose notice was taken since.
  const undone = new Set(history.undone?.trades);
  for (const notice of history.refundNotices) if (!history.stands(notice)) undone.add(notice.tradeId);
  for (const trade of trades) {
    const { id, state, amount } = trade;
    const payment = byId.get(id);
    const kept = state === 'paid' ? amount - sumOf(trade.refunds.values()) : 0;
    const worth = payment?.status === 'applied' ? confirmed.get(payment.order_id) : undefined;
    const owed = worth === undefined ? 0 : worth - refundedOf(id);
    if (kept !== owed && !undone.has(id))
      complain(`money: the provider keeps ${kept} of payment ${id}, which is ${payment?.status} with ${owed} left`);
  }
  for (const { id, amount, reason, status, order_id } of payments) {
    if (refundedOf(id) > amount) complain(`money: more than all of payment ${id} is refunded`);
    if (status === 'applied' || reason === 'order_refunded') confirmed.delete(order_id);
  }
  for (const orderId of confirmed.keys()) complain(`money: order ${orderId} is confirmed, and nobody paid`);

  for (const { orderId, refundIds } of history.refunds.filter((told) => history.stands(told))) {
    if (refundIds.some((id) => !refunds.some((refund) => refund.id === id)))
      complain(`lost refund: order ${orderId} was shown with one that is missing`);
    const keys = refunds.flatMap((refund) => (refund.order_id === orderId && refund.request_key) || []);
    if (new Set(keys).size < keys.length) complain(`second refund: one key made two in order ${orderId}`);
  }
}
