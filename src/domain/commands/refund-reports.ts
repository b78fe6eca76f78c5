import { nextRetry } from '../backoff.js';
import { liveUnitsOf } from '../order.js';
import { hasConfirmed, isAwaitingMoney, type Payment, storableError } from '../payment.js';
import { numberOf, type Refund, type RefundReport } from '../refund.js';
import type { Books } from './books.js';
import { BooksCommand, type MoneyRef } from './books-command.js';

/** How often a refund that its provider closes is sent again before an operator has to look. */
const MAX_RESENDS = 5;

/** Brings a refund that the books know in line with what its provider says. Reports come in any order. */
function follow(books: Books, refund: Refund, { state, reference, cause }: RefundReport): void {
  const { now } = books.rows;
  const { status, provider, createdAt } = refund;
  // A refund that has ended changes in one way only: a bank can return one that was done, and it then fails.
  const hasEnded = refund.checkAt === null;
  if (hasEnded && !(status === 'done' && state === 'failed')) return;

  const error = storableError(`${provider} reports the refund as ${cause ?? state}.`);
  const checkAt = nextRetry(createdAt, now);
  if (state === 'done') books.markDone(refund, { reference });
  else if (state === 'pending')
    books.putRefund({ ...refund, status: 'due', reference, checkAt, failingSince: null, error: null });
  else if (state === 'closed' && refund.attempt < MAX_RESENDS) {
    books.putRefund({ ...refund, status: 'due', attempt: refund.attempt + 1, reference: null, checkAt: now, error });
  } else {
    books.putRefund({
      ...refund,
      status: 'failed',
      reference,
      doneAt: null,
      checkAt: state === 'blocked' ? checkAt : null,
      error,
    });
  }
}

/**
 * Whether a refund that was made at the provider replaces this one: one that an operator made or recorded by hand, or
 * one of ours that failed.
 */
function isStandIn(refund: Refund, { amount }: RefundReport): boolean {
  const isByHand = !refund.managed || (refund.status === 'done' && refund.reference === null);
  return (
    refund.amount.amount === amount.amount && (isByHand || (refund.status === 'failed' && refund.checkAt === null))
  );
}

function addOutside(books: Books, payment: Payment, report: RefundReport): void {
  const { reference, state } = report;
  const { now } = books.rows;
  const progress =
    state === 'done'
      ? ({ status: 'done', doneAt: now, checkAt: null } as const)
      : ({ status: 'due', doneAt: null, checkAt: nextRetry(now, now) } as const);
  const standIn = books.refundsOf(payment).find((refund) => isStandIn(refund, report));
  if (standIn) {
    books.putRefund({
      ...standIn,
      ...(standIn.status !== 'done' && progress),
      reference,
      managed: true,
      attempt: standIn.attempt + 1,
      failingSince: null,
      error: null,
    });
    return;
  }
  books.makeRoom(payment, report.amount.amount);
  const kept = books.keptOf(payment);
  const amount = { ...payment.amount, amount: Math.min(report.amount.amount, kept) };
  if (amount.amount <= 0) return;
  const quantity = amount.amount === kept && books.order && hasConfirmed(payment) ? liveUnitsOf(books.order) : 0;
  books.giveUp(quantity);
  books.addRefund(payment, {
    ...progress,
    id: books.rows.newId(),
    amount,
    quantity,
    reference,
    managed: true,
    source: 'provider',
  });
}

/** Stores what a provider says of the refunds of one payment, in a notice or an answer. */
export class NoteRefunds extends BooksCommand<undefined> {
  constructor(
    payment: MoneyRef,
    readonly reports: RefundReport[],
  ) {
    super(payment);
  }

  protected work(books: Books): undefined {
    for (const report of this.reports) {
      const payment = books.payment(this.ref.id);
      if (!payment || isAwaitingMoney(payment)) return;
      const refunds = books.refundsOf(payment);
      const known = refunds.find(
        (refund) => refund.managed && (numberOf(refund) === report.number || refund.reference === report.reference),
      );
      const isEarlierAttempt = refunds.some(({ id }) => id === report.number?.split('_')[0]);
      if (known) follow(books, known, report);
      else if (!isEarlierAttempt && (report.state === 'done' || report.state === 'pending'))
        addOutside(books, payment, report);
      books.heedDispute(payment);
    }
  }
}

/** The provider did not answer for a refund, or refused it for now. Without an error, it only asked us to wait. */
export class PutOffRefund extends BooksCommand<undefined> {
  constructor(
    /** As it was when it was taken to be sent. */
    readonly taken: Refund,
    readonly error?: string,
  ) {
    super(taken);
  }

  protected work(books: Books): undefined {
    const refund = books.refund(this.taken.id);
    // If the refund changed during the call, that change has set its next try, and this result is stale.
    if (!refund || refund.checkAt !== this.taken.checkAt) return;
    const { now } = books.rows;
    if (this.error === undefined) {
      books.putRefund({ ...refund, checkAt: Math.min(nextRetry(refund.createdAt, now), now + 60_000) });
      return;
    }
    const failingSince = refund.failingSince ?? now;
    const error = storableError(this.error.replace(/[.。]?$/, '.'));
    books.putRefund({ ...refund, checkAt: nextRetry(failingSince, now), failingSince, error });
  }
}
