import type { Payment } from '../../src/client/index.js';
import { type Column, money, Tag, words } from './parts.js';
import { showTime } from './zone.js';

export const ORDER_COLUMN: Column<{ orderId: string }> = [
  'Order',
  ({ orderId }) => <a href={`#/orders/${orderId}`}>{orderId}</a>,
  'code',
];

export function ProviderCell({ provider, reference }: Record<'provider' | 'reference', string | null>) {
  return (
    <>
      {provider ?? '–'}
      <small class="muted">{reference}</small>
    </>
  );
}

function StatusCell({ status, reason, dispute, error }: Payment) {
  return (
    <>
      <Tag>{status}</Tag> {dispute && <Tag>{`dispute_${dispute.status}`}</Tag>}
      <small class="muted">{reason ? words(reason) : error}</small>
    </>
  );
}

export const PAYMENT_COLUMNS: Column<Payment>[] = [
  ['Payment', (payment) => <ProviderCell {...payment} />],
  ['Amount', ({ amount }) => money(amount), 'number'],
  ['Status', (payment) => <StatusCell {...payment} />],
  ['Paid', ({ paidAt }) => showTime(paidAt), 'code'],
];
