import { refuseByUnits } from '../domain/decision.js';
import { newId } from '../domain/ids.js';
import { refuseByLine } from '../domain/line.js';
import type { Money } from '../domain/money.js';
import { type Order, totalOf } from '../domain/order.js';
import {
  isAwaitingMoney,
  type NewPayment,
  nextLookUp,
  type Payment,
  type Receipt,
  type RefundReason,
  refundReasonFor,
  refusePaying,
  reusable,
} from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import { availableOf } from '../domain/sale.js';
import type { Change } from './change.js';
import { Limits } from './limits.js';
import { moveOrders, wrongStatus } from './order-writes.js';
import {
  closePaymentsSoon,
  insertPayment,
  paymentById,
  paymentByReference,
  paymentsOf,
  updatePayment,
} from './payment-rows.js';

/** What a write to a payment alone needs. A payment can outlive its sale, if a restore lost that. */
export type PaymentChange = Pick<Change, 'tx' | 'now' | 'append'>;
export type OrderRef = Pick<Order, 'id' | 'saleId'>;

function blankPayment(id: string, order: OrderRef, provider: string, amount: Money, now: number): Payment {
  return {
    ...{ id, orderId: order.id, saleId: order.saleId, provider, reference: id, amount, createdAt: now },
    ...{
      status: 'pending',
      reason: null,
      managed: true,
      checkout: null,
      refundDueAt: null,
      checkAt: null,
      error: null,
    },
  };
}

function dueBack(change: PaymentChange, payment: Payment, reason: RefundReason | null): Payment {
  const { now } = change;
  change.append({ type: 'payment.refund_due', paymentId: payment.id, orderId: payment.orderId });
  return { ...payment, status: 'refund_due', reason, refundDueAt: now, checkAt: payment.managed ? now : null };
}

async function fitsAgain(change: Change, { buyerId, quantity }: Order): Promise<boolean> {
  const { sale } = change;
  const allowance = (await Limits.of(change, [buyerId])).allowance(buyerId);
  return !refuseByUnits(quantity, allowance, availableOf(sale.counts)) && !refuseByLine(sale);
}

/** Records a checkout before the buyer sees it. One that is refused here is never shown, so it cannot be paid. */
export async function openPayment(
  change: Change,
  order: Order,
  { id, provider, checkout }: NewPayment,
): Promise<Payment | Refusal> {
  const { dialect, tx, now } = change;
  const others = await paymentsOf(dialect, tx, [order.id]);
  return (
    refusePaying(order, others, now) ??
    reusable(others, { provider, ...checkout }, now) ??
    insertPayment(tx, {
      ...blankPayment(id, order, provider, totalOf(order), now),
      checkout,
      checkAt: nextLookUp(now, order.expiresAt ?? now, now),
    })
  );
}

/** Stores money that was taken. It either confirms the order or is due back; it is never dropped. */
export async function receivePayment(change: Change, order: Order, receipt: Receipt): Promise<Order | Refusal> {
  const { tx, now } = change;
  const { provider, reference, amount = totalOf(order), paymentId } = receipt;
  const own = paymentId === undefined ? undefined : await paymentById(tx, paymentId);
  const opened = own && isAwaitingMoney(own) ? own : undefined;
  const earlier = await paymentByReference(tx, provider, reference);
  if (earlier && earlier.id !== opened?.id) {
    // An operator has entered this money by hand, so the checkout has nothing left to bring.
    if (opened) await updatePayment(tx, { ...opened, status: 'closed', checkAt: null });
    if (earlier.orderId === order.id || paymentId) return order;
    return new Refusal('already_exists', `This reference is a payment for order ${earlier.orderId}.`);
  }
  if (amount.amount === 0) return wrongStatus(order, 'A free order takes no payment.');

  const id = paymentId && !own ? paymentId : newId(now);
  const base = opened ?? { ...blankPayment(id, order, provider, amount, now), managed: paymentId !== undefined };
  const paid: Payment = { ...base, reference, amount, status: 'applied', checkAt: null, error: null };
  const reason = refundReasonFor(order, amount, order.status === 'expired' && (await fitsAgain(change, order)));
  await (opened ? updatePayment : insertPayment)(tx, reason ? dueBack(change, paid, reason) : paid);
  if (reason) return order;
  await moveOrders(change, [order], 'confirmed');
  await closePaymentsSoon(tx, order.id, now);
  return order;
}

/** Money for an order that a restore has taken out of the ledger. */
export async function receiveStray(
  change: PaymentChange,
  order: OrderRef,
  receipt: Required<Receipt>,
): Promise<Payment> {
  const { paymentId, provider, reference, amount } = receipt;
  const earlier = await paymentByReference(change.tx, provider, reference);
  const payment = { ...blankPayment(paymentId, order, provider, amount, change.now), reference };
  return earlier ?? insertPayment(change.tx, dueBack(change, payment, 'order_lost'));
}

/** Without `restock` the units leave the sale for good. */
export async function refundOrder(change: Change, order: Order, restock: boolean): Promise<Order | Refusal> {
  if (order.status === 'refunded') return order;
  if (order.status !== 'confirmed') return wrongStatus(order, 'Only a confirmed order can be refunded.');
  await moveOrders(change, [order], 'refunded');
  if (!restock) {
    change.append({
      type: 'sale.stock_changed',
      delta: -order.quantity,
      note: `Refund of order ${order.id}`,
      terms: change.sale.terms,
    });
  }
  for (const payment of await paymentsOf(change.dialect, change.tx, [order.id])) {
    if (payment.status === 'applied') await updatePayment(change.tx, dueBack(change, payment, 'order_refunded'));
  }
  return order;
}

const NO_SUCH_PAYMENT = new Refusal('not_found', 'There is no such payment.');

export async function markRefunded(change: PaymentChange, paymentId: string): Promise<Payment | Refusal> {
  const payment = await paymentById(change.tx, paymentId);
  if (!payment) return NO_SUCH_PAYMENT;
  if (payment.status === 'refunded') return payment;
  if (payment.status !== 'refund_due') {
    return new Refusal('invalid_status', `This payment is ${payment.status}, and no refund of it is due.`);
  }
  change.append({ type: 'payment.refunded', paymentId, orderId: payment.orderId });
  return updatePayment(change.tx, { ...payment, status: 'refunded', checkAt: null, error: null });
}

/** A bank can send back a refund that its provider had reported as done. */
export async function reopenRefund(change: PaymentChange, paymentId: string): Promise<Payment | Refusal> {
  const payment = await paymentById(change.tx, paymentId);
  if (payment?.status !== 'refunded') return payment ?? NO_SUCH_PAYMENT;
  return updatePayment(change.tx, dueBack(change, payment, payment.reason));
}
