import type { AdminRefund } from '../../src/client/index.js';
import { admin } from './api.js';
import { type Column, Confirm, money, PagedTable, Tag, Title, words } from './parts.js';
import { ORDER_COLUMN, PAYMENT_COLUMNS, ProviderCell } from './payments.js';
import { showTime } from './zone.js';

function NextStep({ refund, reload }: { refund: AdminRefund; reload(): void }) {
  const { id: refundId, advice, amount, managed, canRetry, provider } = refund;
  if (advice === null) return null;
  const force = managed && !canRetry;
  return (
    <div class="row spread">
      <span>{advice}</span>
      {canRetry && (
        <Confirm label="Send again" act={() => admin().retryRefund({ refundId }).then(reload)}>
          <p>
            {provider} is asked again to pay back {money(amount)}.
          </p>
        </Confirm>
      )}
      <Confirm label="Mark refunded" act={() => admin().markRefundDone({ refundId, force }).then(reload)}>
        <p>Do this only once {money(amount)} has gone back to the buyer.</p>
        {force && <p class="notice bad">{provider} may still pay it. If you pay it too, the buyer gets it twice.</p>}
      </Confirm>
    </div>
  );
}

function StatusCell({ status, reason, source }: AdminRefund) {
  const why = source === 'provider' ? 'made at the provider' : reason !== 'order_refunded' && words(reason);
  return (
    <>
      <Tag>{status}</Tag>
      <small class="muted">{why}</small>
    </>
  );
}

export function refundColumns(reload: () => void): Column<AdminRefund>[] {
  return [
    ['Refund', (refund) => <ProviderCell {...refund} />],
    ['Amount', ({ amount }) => money(amount), 'number'],
    ['Units', ({ quantity }) => quantity, 'number'],
    ['Status', (refund) => <StatusCell {...refund} />],
    ['Made', ({ createdAt }) => showTime(createdAt), 'code'],
    ['Next step', (refund) => <NextStep key={refund.id} refund={refund} reload={reload} />],
  ];
}

export function Refunds() {
  return (
    <>
      <Title text="Refunds due" />
      <PagedTable
        read={(client, page) => client.listRefunds({ status: ['due', 'failed'], ...page })}
        label="Refunds due"
        columns={(reload) => [ORDER_COLUMN, ...refundColumns(reload)]}
      />
      <h2>Disputes</h2>
      <PagedTable
        read={(client, page) => client.listPayments({ disputed: true, ...page })}
        label="Disputes"
        columns={() => [ORDER_COLUMN, ...PAYMENT_COLUMNS]}
      />
    </>
  );
}
