import { type Money, toDecimal } from '../money.js';
import { liveUnitsOf, type Order, type OrderRef } from '../order.js';
import { hasConfirmed, type Payment } from '../payment.js';
import { MAX_REFUNDS_AN_ORDER, type Refund, sumOf } from '../refund.js';
import { NO_SUCH_PAYMENT, NO_SUCH_REFUND, Refusal } from '../refusal.js';
import { Books } from './books.js';
import { BooksCommand, type MoneyRef } from './books-command.js';
import { append, type Decision, type Rows } from './command.js';
import { OrderCommand, type OrderWithPayments, withPayments, wrongStatus } from './order-command.js';

/** With neither `quantity` nor `amount`, it is for all that is left. */
export interface RefundRequest {
  quantity?: number | undefined;
  amount?: Money | undefined;
  /** False takes the units out of the sale for good. */
  restock?: boolean | undefined;
  /** `provider` records money that has been paid back there already. */
  source?: Refund['source'] | undefined;
  /** The digest of the Idempotency-Key. */
  key?: string | null;
}

/** Why the provider cannot pay back just this amount, if it cannot. */
export type RefuseRefund = (provider: string, amount: Money) => Refusal | undefined;

const tooMuch = (detail: string) => new Refusal('invalid_status', detail);

/** In place of a key, it marks a refund at the provider that an operator has recorded. */
const RECORDED = 'recorded';

function isRepeatOf({ quantity, amount }: RefundRequest, earlier: Refund, order: Order): boolean {
  if (quantity === undefined && amount === undefined) return order.status === 'refunded';
  return (
    (quantity ?? earlier.quantity) === earlier.quantity && (amount ?? earlier.amount).amount === earlier.amount.amount
  );
}

/** An operator gives back units, money, or both. */
export class RefundOrder extends OrderCommand<OrderWithPayments> {
  constructor(
    ref: OrderRef,
    readonly request: RefundRequest = {},
    readonly refuseRefund?: RefuseRefund,
  ) {
    super(ref, 'admin');
  }

  protected decideOn(order: Order, rows: Rows): Decision<OrderWithPayments> | Refusal {
    const { request } = this;
    const { key = null, restock = true, source = 'doorbuster' } = request;
    const books = new Books(rows, order);
    const earlier = books.refunds.find((refund) => key !== null && refund.key === key);
    if (earlier && isRepeatOf(request, earlier, order)) return withPayments(order, rows);
    if (earlier) return new Refusal('idempotency_key_reused', 'This key made another refund. Use a new key.');
    if (order.status !== 'confirmed' && order.status !== 'refunded') {
      return wrongStatus(order, 'Only a confirmed order can be refunded.');
    }

    const payment = books.payments.find(hasConfirmed);
    const noticed = source === 'provider' && payment ? this.#noticed(order, books.refundsOf(payment)) : undefined;
    const share = this.#share(order, payment, books, noticed);
    if (share instanceof Refusal) return share;
    const { quantity, amount } = share;
    if (quantity === 0 && amount.amount === 0) return withPayments(order, rows);

    books.giveUp(quantity);
    if (!restock && quantity > 0) {
      const note = `Refund of order ${order.id}`;
      books.add([append({ type: 'sale.stock_changed', delta: -quantity, note, terms: rows.sale.terms })]);
    }
    if (noticed) {
      const seq = quantity > 0 ? rows.nextSeq : noticed.seq;
      books.putRefund({ ...noticed, quantity: noticed.quantity + quantity, key: key ?? RECORDED, seq });
    } else if (source === 'provider') {
      if (payment) books.makeRoom(payment, amount.amount);
      books.addRefund(payment, { amount, quantity, key: key ?? RECORDED, source, status: 'done' });
    } else books.addRefund(payment, { amount, quantity, key });
    return withPayments(order, rows, books.changes);
  }

  /** The refund that the operator means to record, if its notice has come first. */
  #noticed({ unitPrice }: Order, refunds: Refund[]): Refund | undefined {
    const { quantity = 0, amount = { amount: quantity * unitPrice.amount } } = this.request;
    return refunds.find((one) => one.source === 'provider' && one.key === null && one.amount.amount === amount.amount);
  }

  /** How much of the payment this request can be for. */
  #room(payment: Payment | undefined, books: Books, noticed: Refund | undefined): number {
    if (noticed) return noticed.amount.amount;
    // The buyer's bank has taken the money of a lost dispute back already.
    if (!payment || payment.dispute?.status === 'lost') return 0;
    return books.keptOf(payment) + (this.request.source === 'provider' ? sumOf(books.unsentOf(payment)) : 0);
  }

  #share(
    order: Order,
    payment: Payment | undefined,
    books: Books,
    noticed: Refund | undefined,
  ): Pick<Refund, 'quantity' | 'amount'> | Refusal {
    const { request } = this;
    const { currency } = order.unitPrice;
    const units = liveUnitsOf(order);
    const kept = this.#room(payment, books, noticed);
    // The last of a payment that went back at the provider ends the order, as its notice would.
    const endsOrder = request.source === 'provider' && !noticed && kept > 0 && request.amount?.amount === kept;
    const quantity = request.quantity ?? (request.amount && !endsOrder ? 0 : units);
    const price = request.quantity === undefined ? kept : Math.min(kept, quantity * order.unitPrice.amount);
    const amount = request.amount ?? { amount: price, currency };

    if (amount.currency !== currency) return new Refusal('invalid_request', `amount.currency must be ${currency}.`);
    if (quantity > units) return tooMuch(`This order has only ${units} of its units left.`);
    if (amount.amount > kept) {
      const cause = payment?.dispute?.status === 'lost' ? ', since the dispute was lost' : '';
      return tooMuch(`Only ${toDecimal({ amount: kept, currency })} ${currency} is left to refund${cause}.`);
    }
    const isAll = quantity === units && amount.amount === kept;
    if (!isAll && books.refunds.length >= MAX_REFUNDS_AN_ORDER - 1) {
      return tooMuch(`An order can have ${MAX_REFUNDS_AN_ORDER} refunds, so this one must be for all that is left.`);
    }
    if (!payment?.managed || amount.amount === 0 || request.source === 'provider') return { quantity, amount };
    if (payment.dispute?.status === 'open') {
      return tooMuch('The payment is disputed, and the buyer may get it back from their bank. Settle that first.');
    }
    return this.refuseRefund?.(payment.provider, amount) ?? { quantity, amount };
  }
}

/**
 * Raising `attempt` gives the refund a new number at the provider, so a late report about the old number cannot undo
 * this.
 */
const markPaidByHand = (books: Books, refund: Refund) =>
  books.markDone(refund, { attempt: refund.attempt + 1, managed: false });

/** The shop has paid back, itself, all that is owed of a payment. */
export class MarkRefunded extends BooksCommand<Payment> {
  constructor(payment: MoneyRef) {
    super(payment, 'admin');
  }

  protected work(books: Books): Payment | Refusal {
    const payment = books.payment(this.ref.id);
    if (!payment) return NO_SUCH_PAYMENT;
    const refunds = books.refundsOf(payment);
    if (refunds.length === 0 && payment.status !== 'refunded') {
      return new Refusal('invalid_status', `This payment is ${payment.status}, and no refund of it is due.`);
    }
    for (const refund of refunds) if (refund.status !== 'done') markPaidByHand(books, refund);
    return books.payment(payment.id) as Payment;
  }
}

/** An operator says that a refund has been paid by hand, or has a failed one sent again. */
export class SettleRefund extends BooksCommand<Refund> {
  constructor(
    refund: MoneyRef,
    /** `force` is `done`, though the provider may still pay it too. */
    readonly how: 'done' | 'force' | 'retry',
  ) {
    super(refund, 'admin');
  }

  protected work(books: Books): Refund | Refusal {
    const refund = books.refund(this.ref.id);
    if (!refund) return NO_SUCH_REFUND;
    if (this.how === 'done' && refund.status === 'due' && refund.managed) {
      return new Refusal(
        'invalid_status',
        `${refund.provider} may still pay this refund. Use force if it has been paid another way all the same.`,
      );
    }
    if (this.how !== 'retry' && refund.status !== 'done') markPaidByHand(books, refund);
    if (this.how === 'retry' && refund.status === 'failed') {
      if (refund.checkAt !== null) {
        return new Refusal('invalid_status', `${refund.provider} still has this money. Settle the refund there.`);
      }
      books.sendAgain(refund);
    }
    return books.refund(refund.id) as Refund;
  }
}
