import type { Actor } from '../journal.js';
import type { Money } from '../money.js';
import { type Order, type OrderRef, totalOf } from '../order.js';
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
} from '../payment.js';
import { NO_SUCH_PAYMENT, Refusal } from '../refusal.js';
import {
  append,
  type Change,
  type Command,
  type Decision,
  type Needs,
  type PaymentRows,
  type Rows,
  unchanged,
} from './command.js';
import {
  closeSoon,
  moveOrder,
  OrderCommand,
  type OrderWithPayments,
  withPayments,
  wrongStatus,
} from './order-command.js';
import { refuseUnits } from './purchase.js';

const MAX_ERROR_LENGTH = 500;

function blankPayment(id: string, order: OrderRef, provider: string, amount: Money, now: number): Payment {
  return {
    id,
    orderId: order.id,
    saleId: order.saleId,
    provider,
    reference: id,
    amount,
    status: 'pending',
    reason: null,
    createdAt: now,
    managed: true,
    checkout: null,
    refundDueAt: null,
    checkAt: null,
    silentMs: null,
    error: null,
  };
}

const store = (payment: Payment): Change => ({ kind: 'payment', payment });

export function dueBack(payment: Payment, reason: RefundReason | null, now: number): Change[] {
  return [
    store({ ...payment, status: 'refund_due', reason, refundDueAt: now, checkAt: payment.managed ? now : null }),
    append({ type: 'payment.refund_due', paymentId: payment.id, orderId: payment.orderId }),
  ];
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
    const { id, provider, checkout } = this.payment;
    const { now } = rows;
    const others = rows.paymentsOf(order.id);
    const refusal = refusePaying(order, others, now);
    if (refusal) return refusal;
    const same = reusable(others, { provider, ...checkout }, now);
    if (same) return unchanged(same);
    const checkAt = nextLookUp(now, order.expiresAt ?? now, now);
    const payment = { ...blankPayment(id, order, provider, totalOf(order), now), checkout, checkAt };
    return { result: payment, changes: [store(payment)] };
  }
}

/** Stores money that was taken. It either confirms the order or is due back; it is never dropped. */
export class ReceivePayment extends OrderCommand<OrderWithPayments> {
  constructor(
    ref: OrderRef,
    readonly receipt: Receipt,
  ) {
    super(ref, receipt.paymentId ? 'provider' : 'admin');
  }

  override needs(needs: Needs): void {
    super.needs(needs);
    needs.paymentByReference(this.receipt.provider, this.receipt.reference);
  }

  protected decideOn(order: Order, rows: Rows): Decision<OrderWithPayments> | Refusal {
    const { provider, reference, amount = totalOf(order), paymentId } = this.receipt;
    const { now } = rows;
    const payments = rows.paymentsOf(order.id);
    const own = paymentId === undefined ? undefined : rows.payment(paymentId);
    if (own && (own.provider !== provider || own.orderId !== order.id)) return NO_SUCH_PAYMENT;
    const opened = own && isAwaitingMoney(own) ? own : undefined;
    const earlier = rows.paymentByReference(provider, reference);
    if (earlier && earlier.id !== opened?.id) {
      if (earlier.orderId !== order.id && !paymentId) {
        return new Refusal('already_exists', `This reference is a payment for order ${earlier.orderId}.`);
      }
      // If a checkout is open, an operator has entered its money by hand, and it has nothing left to bring.
      return withPayments(order, rows, opened ? [store({ ...opened, status: 'closed', checkAt: null })] : []);
    }
    if (amount.amount === 0) return wrongStatus(order, 'A free order takes no payment.');

    const id = paymentId && !own ? paymentId : rows.newId();
    const paid: Payment = {
      ...(opened ?? blankPayment(id, order, provider, amount, now)),
      reference,
      amount,
      status: 'applied',
      managed: paymentId !== undefined,
      checkAt: null,
      error: null,
    };
    const fitsAgain = order.status === 'expired' && !refuseUnits(rows, order.buyerId, order.quantity);
    const reason = refundReasonFor(order, amount, fitsAgain);
    if (reason) return withPayments(order, rows, dueBack(paid, reason, now));
    const others = payments.filter((payment) => payment.id !== paid.id);
    return withPayments(order, rows, [store(paid), ...moveOrder(order, 'confirmed', now), ...closeSoon(others, now)]);
  }
}

/** A command about one payment. Money is accounted for even when a restore has lost its order or its sale. */
abstract class PaymentCommand implements Command<Payment> {
  readonly saleId: string;
  readonly paymentId: string;

  constructor(
    { id, saleId }: Pick<Payment, 'id' | 'saleId'>,
    readonly actor: Actor = 'provider',
  ) {
    this.saleId = saleId;
    this.paymentId = id;
  }

  needs(needs: Needs): void {
    needs.payment(this.paymentId);
  }

  decide(rows: PaymentRows): Decision<Payment> | Refusal {
    const changes = this.changesTo(rows.payment(this.paymentId), rows);
    if (changes instanceof Refusal) return changes;
    const result = changes.find((change) => change.kind === 'payment')?.payment ?? rows.payment(this.paymentId);
    return result ? { result, changes } : NO_SUCH_PAYMENT;
  }

  decideWithoutSale(rows: PaymentRows): Decision<Payment> | Refusal {
    return this.decide(rows);
  }

  protected abstract changesTo(payment: Payment | undefined, rows: PaymentRows): Change[] | Refusal;
}

/** Money for an order that a restore has taken out of the ledger. */
export class ReceiveStray extends PaymentCommand {
  constructor(
    readonly order: OrderRef,
    readonly receipt: Required<Receipt>,
  ) {
    super({ id: receipt.paymentId, saleId: order.saleId });
  }

  protected changesTo(known: Payment | undefined, rows: PaymentRows): Change[] {
    const { paymentId, provider, reference, amount } = this.receipt;
    if (known || rows.paymentByReference(provider, reference)) return [];
    const payment = { ...blankPayment(paymentId, this.order, provider, amount, rows.now), reference };
    return dueBack(payment, 'order_lost', rows.now);
  }
}

export class MarkRefunded extends PaymentCommand {
  protected changesTo(payment: Payment | undefined): Change[] | Refusal {
    if (!payment || payment.status === 'refunded') return [];
    if (payment.status !== 'refund_due') {
      return new Refusal('invalid_status', `This payment is ${payment.status}, and no refund of it is due.`);
    }
    return [
      store({ ...payment, status: 'refunded', checkAt: null, error: null }),
      append({ type: 'payment.refunded', paymentId: payment.id, orderId: payment.orderId }),
    ];
  }
}

/** A bank can send back a refund that its provider had reported as done. */
export class ReopenRefund extends PaymentCommand {
  protected changesTo(payment: Payment | undefined, { now }: PaymentRows): Change[] {
    return payment?.status === 'refunded' ? dueBack(payment, payment.reason, now) : [];
  }
}

/** What came of asking a provider about a payment, short of money moving. */
export interface CheckResult {
  /** When to ask again. */
  checkAt: number | null;
  isClosed?: boolean;
  error?: string;
  silentMs?: number;
}

export class NoteCheck extends PaymentCommand {
  constructor(
    /** As it was when it was taken for the check. */
    readonly taken: Payment,
    readonly check: CheckResult,
  ) {
    super(taken);
  }

  protected changesTo(payment: Payment | undefined): Change[] {
    // Whatever has changed it meanwhile has also set its next step.
    if (payment?.status !== this.taken.status || payment.checkAt !== this.taken.checkAt) return [];
    const { checkAt, isClosed, error, silentMs = null } = this.check;
    return [
      store({
        ...payment,
        status: isClosed ? 'closed' : payment.status,
        checkAt,
        silentMs,
        error: error?.replaceAll('\0', '').slice(0, MAX_ERROR_LENGTH).toWellFormed() ?? null,
      }),
    ];
  }
}
