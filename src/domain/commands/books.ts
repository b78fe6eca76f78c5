import { liveUnitsOf, type Order } from '../order.js';
import type { Payment, PaymentStatus, RefundReason } from '../payment.js';
import { type Refund, sumOf } from '../refund.js';
import { append, type Change, type PaymentRows } from './command.js';
import { moveOrder } from './order-command.js';

const BY_DISPUTE = 'dispute';

/**
 * One order's money, while a command works on it. It gathers the changes, and keeps the payments' statuses and the
 * journal in step with the refunds. A restore may have lost the order and left its money.
 */
export class Books {
  readonly changes: Change[] = [];
  order: Order | undefined;
  readonly #payments: Map<string, Payment>;
  readonly #refunds: Map<string, Refund>;

  constructor(
    readonly rows: PaymentRows,
    private readonly ref: Pick<Order, 'id' | 'saleId'>,
  ) {
    this.order = rows.order(ref.id);
    const refunds = this.order ? (this.order.refunds ?? []) : rows.refundsOf(ref.id);
    this.#payments = new Map(rows.paymentsOf(ref.id).map((payment) => [payment.id, payment]));
    this.#refunds = new Map(refunds.map((refund) => [refund.id, refund]));
  }

  get payments(): Payment[] {
    return [...this.#payments.values()];
  }

  get refunds(): Refund[] {
    return [...this.#refunds.values()];
  }

  payment(id: string | null): Payment | undefined {
    return this.#payments.get(id ?? '');
  }

  refund(id: string): Refund | undefined {
    return this.#refunds.get(id);
  }

  refundsOf({ id }: Payment): Refund[] {
    return this.refunds.filter(({ paymentId }) => paymentId === id);
  }

  /** What is neither back with the buyer nor owed to them. */
  keptOf(payment: Payment): number {
    return payment.amount.amount - sumOf(this.refundsOf(payment));
  }

  add(changes: Change[]): void {
    for (const change of changes) {
      if (change.kind === 'order') this.order = change.order;
      if (change.kind === 'payment') this.#payments.set(change.payment.id, change.payment);
      this.changes.push(change);
    }
  }

  putPayment(payment: Payment): void {
    this.add([{ kind: 'payment', payment }]);
  }

  /** Takes units out of the confirmed order. With the last of them it is refunded. */
  giveUp(quantity: number): void {
    const { order } = this;
    if (!order || quantity === 0) return;
    if (quantity === liveUnitsOf(order)) {
      this.add(moveOrder(order, 'refunded', this.rows.now));
      return;
    }
    const { id: orderId, buyerId, unitPrice } = order;
    this.add([
      { kind: 'order', order: { ...order, refundedQuantity: order.refundedQuantity + quantity } },
      append({
        type: 'order.partly_refunded',
        orderId,
        buyerId,
        quantity,
        unitAmount: unitPrice.amount,
        from: 'confirmed',
      }),
    ]);
  }

  /** Unless `fields` say otherwise, it is due, and is sent at once if the payment is ours to refund. */
  addRefund(payment: Payment | undefined, fields: Pick<Refund, 'amount'> & Partial<Refund>): void {
    const { rows, ref } = this;
    const { amount, status = amount.amount === 0 ? 'done' : 'due' } = fields;
    const managed = payment?.managed ?? true;
    // A whole payment goes back under its own id, so that asking again after a restore cannot pay twice.
    const isWhole = amount.amount === payment?.amount.amount && !this.#refunds.has(payment.id);
    this.putRefund({
      id: isWhole ? payment.id : rows.newId(),
      orderId: ref.id,
      saleId: ref.saleId,
      paymentId: payment?.id ?? null,
      provider: payment?.provider ?? null,
      quantity: 0,
      reason: payment?.reason ?? 'order_refunded',
      source: 'doorbuster',
      managed,
      reference: null,
      attempt: 0,
      key: null,
      seq: rows.nextSeq,
      createdAt: rows.now,
      doneAt: status === 'done' ? rows.now : null,
      checkAt: status === 'due' && managed ? rows.now : null,
      failingSince: null,
      error: null,
      ...fields,
      status,
    });
  }

  /** For money that cannot confirm the order. */
  sendBack(payment: Payment, reason: RefundReason): void {
    const surplus = { ...payment, reason };
    this.putPayment(surplus);
    this.addRefund(surplus, { amount: payment.amount });
  }

  putRefund(refund: Refund): void {
    const { id: refundId, orderId, status } = refund;
    const before = this.#refunds.get(refundId);
    this.#refunds.set(refundId, refund);
    this.add([{ kind: 'refund', refund }]);
    if (this.order) this.add([{ kind: 'order', order: { ...this.order, refunds: this.refunds } }]);
    if (before?.status !== status) this.add([append({ type: `refund.${status}`, refundId, orderId })]);
    const payment = this.payment(refund.paymentId);
    if (payment) this.#follow(payment);
  }

  markDone(refund: Refund, fields?: Partial<Refund>): void {
    const done = { doneAt: this.rows.now, checkAt: null, failingSince: null, error: null };
    this.putRefund({ ...refund, ...fields, ...done, status: 'done' });
  }

  /** Those that are owed, and that the provider does not have. */
  unsentOf(payment: Payment): Refund[] {
    return this.refundsOf(payment).filter(
      ({ status, reference }) => status === 'failed' || (status === 'due' && reference === null),
    );
  }

  /**
   * After a refund made in the provider's own console, lowers our unsent refunds, so that the buyer is not paid twice.
   */
  makeRoom(payment: Payment, amount: number): void {
    let lacking = amount - this.keptOf(payment);
    for (const refund of this.unsentOf(payment).reverse()) {
      if (lacking <= 0) return;
      const left = Math.max(0, refund.amount.amount - lacking);
      lacking -= refund.amount.amount;
      const smaller = { ...refund, amount: { ...refund.amount, amount: left } };
      if (left === 0) this.markDone(smaller, { attempt: refund.attempt + 1 });
      else this.putRefund(smaller);
    }
  }

  /**
   * Unsent refunds wait while a dispute is open. If it is lost, the bank has paid the buyer, and they count as done.
   */
  heedDispute(payment: Payment): void {
    const status = payment.dispute?.status;
    for (const refund of this.unsentOf(payment)) {
      if (status === 'lost') this.markDone(refund, { attempt: refund.attempt + 1, reference: BY_DISPUTE });
      else if (status === 'open' && refund.status === 'failed') this.sendAgain(refund);
    }
  }

  sendAgain(refund: Refund): void {
    const anew = { attempt: refund.attempt + 1, reference: null, failingSince: null, error: null };
    this.putRefund({ ...refund, ...anew, status: 'due', checkAt: this.rows.now });
  }

  /** A payment stays `applied` while any of it is kept. */
  #follow(payment: Payment): void {
    const open = this.refundsOf(payment).filter(({ status }) => status !== 'done');
    const error = open.find((refund) => refund.error !== null)?.error ?? null;
    let status: PaymentStatus = 'applied';
    if (this.keptOf(payment) <= 0) status = open.length > 0 ? 'refund_due' : 'refunded';
    if (status === 'applied' || status === payment.status) {
      this.putPayment({ ...payment, error });
      return;
    }
    const refundDueAt = status === 'refund_due' ? this.rows.now : (payment.refundDueAt ?? this.rows.now);
    this.putPayment({ ...payment, status, error, refundDueAt, reason: payment.reason ?? 'order_refunded' });
    this.add([append({ type: `payment.${status}`, paymentId: payment.id, orderId: payment.orderId })]);
  }
}
