import type Sdk from 'stripe';
import type { Dispute } from '../../domain/payment.js';
import type { RefundReport } from '../../domain/refund.js';
import type { Notice, Paid, PaidNotice } from '../provider.js';
import { fromStripe } from './stripe-amounts.js';

const REFUND_STATES: Record<string, RefundReport['state']> = {
  succeeded: 'done',
  failed: 'failed',
  canceled: 'failed',
};
/** An inquiry that is closed has cost nothing. A dispute is prevented by giving the buyer their money. */
const DISPUTE_STATUSES: Record<string, Dispute['status']> = {
  won: 'won',
  warning_closed: 'won',
  lost: 'lost',
  prevented: 'lost',
};

const idOf = (intent: string | { id: string } | null) => (typeof intent === 'string' ? intent : intent?.id);

export function paidOf({
  payment_status,
  payment_intent,
  amount_total,
  currency,
}: Sdk.Checkout.Session): Paid | undefined {
  const reference = idOf(payment_intent);
  if (payment_status !== 'paid' || !reference || amount_total === null || currency === null) return undefined;
  return { state: 'paid', reference, amount: fromStripe(amount_total, currency) };
}

export function paidNoticeOf(session: Sdk.Checkout.Session): PaidNotice | undefined {
  const mark = session.metadata?.doorbuster;
  // Anyone can put a client_reference_id on the link of another product. Only a holder of the key can set metadata.
  const paid = mark ? paidOf(session) : undefined;
  return paid && { ...paid, paymentId: session.client_reference_id ?? '', mark };
}

export function reportOf({ id, metadata, amount, currency, status, failure_reason: reason }: Sdk.Refund): RefundReport {
  return {
    number: metadata?.doorbuster,
    reference: id,
    amount: fromStripe(amount, currency),
    state: REFUND_STATES[status ?? ''] ?? 'pending',
    cause: reason ? `${status} (${reason})` : (status ?? undefined),
  };
}

/** Undefined for an event that is of no concern. */
export function noticeOf(event: Sdk.Event): Notice | undefined {
  switch (event.type) {
    case 'checkout.session.completed':
    case 'checkout.session.async_payment_succeeded':
      return paidNoticeOf(event.data.object);
    case 'refund.created':
    case 'refund.updated':
    case 'refund.failed': {
      const reference = idOf(event.data.object.payment_intent);
      return reference ? { state: 'refund', reference, report: reportOf(event.data.object) } : undefined;
    }
    case 'charge.dispute.created':
    case 'charge.dispute.updated':
    case 'charge.dispute.closed': {
      const { id, status, payment_intent } = event.data.object;
      const reference = idOf(payment_intent);
      return reference
        ? { state: 'dispute', reference, dispute: { id, status: DISPUTE_STATUSES[status] ?? 'open' } }
        : undefined;
    }
    default:
      return undefined;
  }
}
