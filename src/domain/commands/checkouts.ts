import { refuseIncomplete } from '../checkout-rules.js';
import { type Order, type OrderRef, totalOf } from '../order.js';
import {
  blankPayment,
  type NewPayment,
  nextLookUp,
  type Payment,
  type PayWish,
  refusePaying,
  reusable,
  SHOP,
} from '../payment.js';
import { Refusal } from '../refusal.js';
import { holdEndOf, isWaitingToPay, type Turn } from '../turn.js';
import { append, type Change, type Decision, type Rows, unchanged } from './command.js';
import { OrderCommand } from './order-command.js';

const TOTAL_CHANGED = new Refusal('price_changed', 'The shipping of this order has just changed. Ask again.');

/** Gives the hold back the time that its buyer has waited. */
function endWait(order: Order, now: number, turn: Turn | null = null): Change[] {
  if (order.turn === null) return [];
  const changed: Change = { kind: 'order', order: { ...order, expiresAt: holdEndOf(order, now), turn } };
  const entry = append({ type: 'order.updated', orderId: order.id, status: order.status });
  return isWaitingToPay(order) ? [changed, entry] : [changed];
}

/** Records a checkout before the buyer sees it. One that is refused here is never shown, so it cannot be paid. */
export class OpenPayment extends OrderCommand<Payment> {
  constructor(
    ref: OrderRef,
    readonly payment: NewPayment,
  ) {
    super(ref, 'buyer');
  }

  protected decideOn(order: Order, rows: Rows): Decision<Payment> | Refusal {
    const { id, provider, checkout, amount } = this.payment;
    const { now } = rows;
    const others = rows.paymentsOf(order.id);
    const refusal = refusePaying(order, others, now) ?? refuseIncomplete(rows.sale.terms, order);
    if (refusal) return refusal;
    if (amount.amount !== totalOf(order).amount) return TOTAL_CHANGED;
    const same = reusable(order, others, { provider, ...checkout }, now);
    if (same) return { result: same, changes: endWait(order, now) };
    const managed = provider !== SHOP;
    const checkAt = managed ? nextLookUp(now, holdEndOf(order, now), now) : null;
    const payment = { ...blankPayment(id, order, provider, amount, now), checkout, managed, checkAt };
    return { result: payment, changes: [{ kind: 'payment', payment }, ...endWait(order, now)] };
  }
}

/** Puts the buyer in a provider's queue, and stops their hold. A buyer who is in that queue keeps their place. */
export class TakeTurn extends OrderCommand<undefined> {
  constructor(
    ref: OrderRef,
    readonly turnId: string,
    readonly wish: PayWish,
    readonly queue?: string,
  ) {
    super(ref, 'buyer');
  }

  protected decideOn(order: Order, rows: Rows): Decision<undefined> | Refusal {
    const { wish } = this;
    const payments = rows.paymentsOf(order.id);
    if (reusable(order, payments, wish, rows.now)) return unchanged(undefined);
    const refusal = refusePaying(order, payments, rows.now);
    if (refusal) return refusal;
    const earlier = isWaitingToPay(order) ? order.turn : null;
    const id = earlier?.wish.provider === wish.provider && earlier.queue === this.queue ? earlier.id : this.turnId;
    const turn = { id, wish, queue: this.queue, since: earlier?.since ?? rows.now };
    return { result: undefined, changes: [{ kind: 'order', order: { ...order, turn } }] };
  }
}

/**
 * Takes the buyer out of the queue to pay, with no checkout. If a refusal is given, it is stored, and told when they
 * next ask.
 */
export class EndTurn extends OrderCommand<undefined> {
  constructor(
    ref: OrderRef,
    readonly turnId: string,
    readonly refusal?: Turn['refusal'],
  ) {
    super(ref, 'system');
  }

  protected decideOn(order: Order, { now }: Rows): Decision<undefined> {
    const { turn } = order;
    if (turn?.id !== this.turnId) return unchanged(undefined);
    const { refusal } = this;
    return { result: undefined, changes: endWait(order, now, refusal && { ...turn, since: null, refusal }) };
  }
}
