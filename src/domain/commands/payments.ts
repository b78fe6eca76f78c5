import { sameMoney } from '../money.js';
import { type Order, type OrderRef, totalOf } from '../order.js';
import {
  blankPayment,
  type Dispute,
  isAwaitingMoney,
  type Payment,
  type Receipt,
  refundReasonFor,
  storableError,
  tidyReference,
} from '../payment.js';
import { refuseChanged, refuseCharges } from '../receipt.js';
import { NO_SUCH_PAYMENT, Refusal } from '../refusal.js';
import { Books } from './books.js';
import { BooksCommand, type MoneyRef } from './books-command.js';
import { append, type Command, type Decision, type Needs, type PaymentRows, type Rows, unchanged } from './command.js';
import {
  closed,
  closeSoon,
  moveOrder,
  OrderCommand,
  type OrderWithPayments,
  updateOrder,
  withPayments,
  wrongStatus,
} from './order-command.js';
import { refuseUnits } from './purchase.js';

/** What an operator may find as a payment's name in its provider's console. */
const isNamed = ({ id, reference, checkout }: Payment, name: string) =>
  name === id || name === tidyReference(reference) || name === checkout?.handle;

/** Stores money that was taken. It either confirms the order or is due back; it is never dropped, nor counted twice. */
export class ReceivePayment extends OrderCommand<OrderWithPayments> {
  constructor(
    ref: OrderRef,
    readonly receipt: Receipt,
    /** The providers whose references an operator may have entered as the shop's. */
    readonly providers: string[] = [],
  ) {
    super(ref, receipt.paymentId ? 'provider' : 'admin');
  }

  override needs(needs: Needs): void {
    super.needs(needs);
    const { provider, reference } = this.receipt;
    for (const name of [provider, ...this.providers]) needs.paymentByReference(name, reference);
  }

  protected decideOn(order: Order, rows: Rows): Decision<OrderWithPayments> | Refusal {
    const { provider, reference, paymentId, charges = [], set } = this.receipt;
    const { amount = totalOf({ ...order, charges }) } = this.receipt;
    const { now } = rows;
    const refusal = charges.length > 0 ? refuseCharges({ ...order, charges }) : undefined;
    if (refusal) return refusal;
    const own = paymentId === undefined ? undefined : rows.payment(paymentId);
    if (own && (own.provider !== provider || own.orderId !== order.id)) return NO_SUCH_PAYMENT;
    const atShop = paymentId
      ? undefined
      : rows.paymentsOf(order.id).findLast((one) => !one.managed && isAwaitingMoney(one));
    const opened = own && isAwaitingMoney(own) ? own : atShop;
    const repeat = paymentId ? this.#asRepeatedNotice(order, rows, opened) : this.#asRepeatedEntry(order, rows, opened);
    if (repeat) return repeat;
    if (amount.amount === 0) return wrongStatus(order, 'A free order takes no payment.');

    const id = paymentId && !own ? paymentId : rows.newId();
    const paid: Payment = {
      ...(opened ?? blankPayment(id, order, provider, amount, now)),
      provider,
      reference,
      isShare: set !== undefined && set.firstOrderId !== order.id,
      sharedBy: set?.digest ?? null,
      amount,
      status: 'applied',
      managed: paymentId !== undefined,
      paidAt: now,
      checkAt: null,
      error: null,
    };
    const fitsAgain = order.status === 'expired' && !refuseUnits(rows, order.buyerId, order.quantity);
    const reason = refundReasonFor(order, amount, fitsAgain, charges);
    if (reason) {
      const books = new Books(rows, order);
      books.sendBack(paid, reason);
      return withPayments(order, rows, books.changes);
    }
    const others = rows.paymentsOf(order.id).filter((payment) => payment.id !== paid.id);
    const charged = charges.length > 0 ? { ...order, charges } : order;
    return withPayments(order, rows, [
      { kind: 'payment', payment: paid },
      ...(order.status === 'confirmed' ? updateOrder(charged, ['charges']) : moveOrder(charged, 'confirmed', now)),
      ...closeSoon(others, now),
    ]);
  }

  /**
   * Handles money that is stored already. If an operator entered it by hand, that record is handed to the provider,
   * and the open checkout is closed.
   */
  #asRepeatedNotice(order: Order, rows: Rows, opened: Payment | undefined): Decision<OrderWithPayments> | undefined {
    const { provider, reference, amount = totalOf(order) } = this.receipt;
    const isThisMoney = (name: string) => name === reference || (opened !== undefined && isNamed(opened, name));
    const earlier =
      rows.paymentByReference(provider, reference) ??
      rows
        .paymentsOf(order.id)
        .find((other) => !other.managed && !isAwaitingMoney(other) && isThisMoney(tidyReference(other.reference)));
    if (!earlier || earlier.id === opened?.id) return undefined;
    const isTakenOver = !earlier.managed && earlier.orderId === order.id && sameMoney(earlier.amount, amount);
    const books = new Books(rows, order);
    if (opened) books.putPayment(closed(opened));
    if (isTakenOver) {
      books.putPayment({ ...earlier, provider, reference, managed: true });
      // Its refunds stay unmanaged, since the shop may have paid them already.
      for (const refund of books.refundsOf(earlier)) books.putRefund({ ...refund, provider });
    }
    return withPayments(order, rows, books.changes);
  }

  #asRepeatedEntry(
    order: Order,
    rows: Rows,
    opened: Payment | undefined,
  ): Decision<OrderWithPayments> | Refusal | undefined {
    const { provider, reference, set } = this.receipt;
    const payments = rows.paymentsOf(order.id);
    const named = payments.filter((payment) => isNamed(payment, reference));
    const isKnown = (money: Payment) =>
      named.some((one) => one === money || (one.managed && money.managed && one.provider === money.provider));
    const known = payments.find((payment) => !isAwaitingMoney(payment) && isKnown(payment));
    if (known) return refuseChanged(known, order, this.receipt) ?? withPayments(order, rows);
    const elsewhere = [provider, ...this.providers].flatMap((name) => rows.paymentByReference(name, reference) ?? []);
    const other = elsewhere.find(({ orderId }) => orderId !== order.id && orderId !== set?.firstOrderId);
    if (other) return new Refusal('already_exists', `This reference is a payment for order ${other.orderId}.`);
    const own = rows.paymentByReference(provider, reference);
    if (own?.orderId !== order.id || own.id === opened?.id) return undefined;
    return new Refusal('already_exists', "This is Doorbuster's own number for an open payment. Give the provider's.");
  }
}

/** Money for an order that a restore has taken out of the ledger. */
export class ReceiveStray extends BooksCommand<undefined> {
  constructor(
    readonly order: OrderRef,
    readonly receipt: Receipt & Required<Pick<Receipt, 'paymentId' | 'amount'>>,
  ) {
    super({ id: receipt.paymentId, orderId: order.id, saleId: order.saleId });
  }

  protected work(books: Books): undefined {
    const { paymentId, provider, reference, amount } = this.receipt;
    const { rows } = books;
    if (rows.payment(paymentId) || rows.paymentByReference(provider, reference)) return;
    const payment = blankPayment(paymentId, this.order, provider, amount, rows.now);
    books.sendBack({ ...payment, reference, paidAt: rows.now }, 'order_lost');
  }
}

export class NoteDispute extends BooksCommand<undefined> {
  constructor(
    payment: MoneyRef,
    readonly dispute: Dispute,
  ) {
    super(payment);
  }

  protected work(books: Books): undefined {
    const { dispute } = this;
    const payment = books.payment(this.ref.id);
    const known = payment?.dispute?.id === dispute.id ? payment.dispute : undefined;
    // Notices come in any order, and a dispute that was decided does not open again.
    if (!payment || (known && (known.status === dispute.status || dispute.status === 'open'))) return;
    books.putPayment({ ...payment, dispute });
    books.add([
      append({ type: 'payment.disputed', paymentId: payment.id, orderId: payment.orderId, dispute: dispute.status }),
    ]);
    books.heedDispute({ ...payment, dispute });
  }
}

/** What came of asking a provider about a payment, short of money moving. */
export interface CheckResult {
  /** When to ask again. */
  checkAt: number | null;
  isClosed?: boolean;
  error?: string;
  silentMs?: number | null;
}

export class NoteCheck implements Command<undefined> {
  readonly actor = 'provider';
  readonly saleId: string;

  constructor(
    /** As it was when it was taken for the check. */
    readonly taken: Payment,
    readonly check: CheckResult,
  ) {
    this.saleId = taken.saleId;
  }

  needs(needs: Needs): void {
    needs.payment(this.taken.id);
  }

  decide(rows: PaymentRows): Decision<undefined> {
    const known = rows.payment(this.taken.id);
    // If the payment changed during the call, that change has set its next look-up, and this result is stale.
    if (known?.status !== this.taken.status || known.checkAt !== this.taken.checkAt) return unchanged(undefined);
    const { checkAt, isClosed, error, silentMs = null } = this.check;
    const status = isClosed ? 'closed' : known.status;
    const payment = { ...known, status, checkAt, silentMs, error: error === undefined ? null : storableError(error) };
    return { result: undefined, changes: [{ kind: 'payment', payment }] };
  }

  decideWithoutSale(rows: PaymentRows): Decision<undefined> {
    return this.decide(rows);
  }
}
