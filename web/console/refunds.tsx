import type { AdminRefund } from '../../src/client/index.js';
import { admin } from './api.js';
import { Confirm } from './parts/buttons.js';
import { type Column, PagedTable, type Refresh } from './parts/table.js';
import { money, Pair, Tag, Title } from './parts/text.js';
import { ORDER_COLUMN, PAYMENT_COLUMNS, ProviderCell } from './payments.js';
import { explain } from './words/explain.js';
import { t, word } from './words/index.js';
import { LABELS } from './words/labels.js';
import { showTime } from './zone.js';

function NextStep({ refund, refresh }: { refund: AdminRefund; refresh: Refresh }) {
  const { id: refundId, advice, amount, managed, canRetry } = refund;
  if (advice === null) return null;
  const provider = word(refund.provider ?? '');
  const force = managed && !canRetry;
  return (
    <div class="row">
      <span>{explain(advice)}</span>
      {canRetry && (
        <Confirm label={t('Send again')} act={() => admin().retryRefund({ refundId }).then(refresh)}>
          <p>{t('{0} is asked again to pay back {1}.', provider, money(amount))}</p>
        </Confirm>
      )}
      <Confirm label={t('Mark refunded')} act={() => admin().markRefundDone({ refundId, force }).then(refresh)}>
        <p>{t('Do this only once {0} has gone back to the buyer.', money(amount))}</p>
        {force && (
          <p class="callout bad">{t('{0} may still pay it. If you pay it too, the buyer gets it twice.', provider)}</p>
        )}
      </Confirm>
    </div>
  );
}

function StatusCell({ status, reason, source }: AdminRefund) {
  const why = source === 'provider' ? t('made at the provider') : reason !== 'order_refunded' && word(reason);
  return (
    <Pair under={why}>
      <Tag>{status}</Tag>
    </Pair>
  );
}

export function refundColumns(refresh: Refresh): Column<AdminRefund>[] {
  return [
    [t('Refund'), (refund) => <ProviderCell {...refund} />],
    [LABELS.amount, ({ amount }) => money(amount), 'number'],
    [t('Units'), ({ quantity }) => quantity, 'number'],
    [t('Status'), (refund) => <StatusCell {...refund} />],
    [t('Made'), ({ createdAt }) => showTime(createdAt), 'code'],
    [t('Next step'), (refund) => <NextStep refund={refund} refresh={refresh} />, 'wide'],
  ];
}

export function Refunds() {
  return (
    <>
      <Title text={t('Refunds due')} />
      <PagedTable
        read={(client, page) => client.listRefunds({ status: ['due', 'failed'], ...page })}
        label={t('Refunds due')}
        columns={(refresh) => [ORDER_COLUMN, ...refundColumns(refresh)]}
      />
      <h2>{t('Disputes')}</h2>
      <PagedTable
        read={(client, page) => client.listPayments({ disputed: true, ...page })}
        label={t('Disputes')}
        columns={() => [ORDER_COLUMN, ...PAYMENT_COLUMNS]}
      />
    </>
  );
}
