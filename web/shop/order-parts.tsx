import type { Order } from '../../src/client/index.js';
import { Countdown } from './sale-parts.js';
import { price, t } from './words.js';

const TONES: Record<string, string> = { held: 'warn', confirmed: 'good', refunding: 'warn' };

/** An order is `refunded` once its units are given up. To a buyer, that word means that the money is back. */
export function statusOf({ status, refunds }: Order) {
  if (status !== 'refunded') return status;
  if (refunds.some((refund) => refund.status !== 'done')) return 'refunding';
  return refunds.some(({ amount }) => amount.amount > 0) ? status : 'takenBack';
}

export function StatusTag({ order }: { order: Order }) {
  const status = statusOf(order);
  return <span class={`tag ${TONES[status] ?? ''}`}>{t.statuses[status]}</span>;
}

export function TimeToPay({ order: { status, expiresAt, waitingToPaySince } }: { order: Order }) {
  if (status !== 'held') return null;
  if (waitingToPaySince) return <span>{t.waitingToPay}</span>;
  return <Countdown label={t.payWithin} to={Date.parse(expiresAt ?? '')} />;
}

export function Refunds({ order: { refunds, refundedQuantity, quantity } }: { order: Order }) {
  const paidBack = refunds.filter(({ amount }) => amount.amount > 0);
  const isPartly = refundedQuantity > 0 && refundedQuantity < quantity;
  if (paidBack.length === 0 && !isPartly) return null;
  return (
    <div class="stack">
      {isPartly && <p>{t.unitsKept(quantity - refundedQuantity, quantity)}</p>}
      {paidBack.map(({ id, reason, status, amount }) => (
        <p key={id}>
          {t.refundReasons[reason]} {t.refunds[status](price(amount))}
        </p>
      ))}
    </div>
  );
}
