import { useState } from 'preact/hooks';
import type { AdminOrder } from '../../src/client/index.js';
import { DETAIL_FIELDS } from '../../src/domain/sale.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { EraseBuyer } from './erase-buyer.js';
import { RecordPayment, RefundOrder } from './order-money.js';
import { Confirm } from './parts/buttons.js';
import { Alert } from './parts/callouts.js';
import { Check, Field, Lines } from './parts/fields.js';
import { Table } from './parts/table.js';
import { money, Tag, Title } from './parts/text.js';
import { PAYMENT_COLUMNS } from './payments.js';
import { refundColumns } from './refunds.js';
import { readJson } from './typed.js';
import { useRead } from './use-read.js';
import { t, word } from './words/index.js';
import { LABELS } from './words/labels.js';
import { showTime } from './zone.js';

function Facts({ facts }: { facts: [string, unknown][] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === 'string' ? value : JSON.stringify(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Details({ saleId, details }: { saleId: string; details: object }) {
  const { data: sale } = useRead((client) => client.getAdminSale({ saleId }), [saleId], null);
  const labels = new Map([
    ...DETAIL_FIELDS.map((field) => [field, word(field)] as const),
    ...(sale?.questions ?? []).map(({ id, label }) => [id, label] as const),
  ]);
  const shown = (value: unknown) => (typeof value === 'boolean' ? (value ? t('yes') : t('no')) : value);
  return <Facts facts={Object.entries(details).map(([name, value]) => [labels.get(name) ?? name, shown(value)])} />;
}

const fieldsOf = ({ reference, metadata, detailsLocked }: AdminOrder) => ({ reference, metadata, detailsLocked });

function ShopFields({ order }: { order: AdminOrder }) {
  const [first] = useState(fieldsOf(order));
  return (
    <>
      <input type="hidden" name="before" value={JSON.stringify(first)} />
      <Field label={t("The shop's reference")} name="reference" maxLength={255} defaultValue={first.reference ?? ''} />
      <Lines label={t('Metadata (JSON)')} name="metadata" defaultValue={JSON.stringify(first.metadata)} />
      <Check
        label={t('Lock the details, so that the buyer cannot change them')}
        name="lock"
        defaultChecked={first.detailsLocked}
      />
    </>
  );
}

/** Only what the operator has changed, since the shop's own systems set these too. */
function changesIn(fields: Fields) {
  const before = JSON.parse(fields.before ?? '{}');
  const after = {
    reference: fields.reference?.trim() || null,
    metadata: readJson(LABELS.metadata, fields.metadata || '{}'),
    detailsLocked: 'lock' in fields,
  };
  return Object.fromEntries(
    Object.entries(after).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])),
  );
}

export function OrderPage({ orderId }: { orderId: string }) {
  const { data: order, error, refresh } = useRead((client) => client.getOrder({ orderId }), [orderId], 3000);
  if (!order) return <Alert>{error}</Alert>;
  const { status, details, reason, buyerId, shipping } = order;
  const parts = [
    `${order.quantity} × ${money(order.unitPrice)}`,
    ...(shipping ? [`${shipping.name} ${money(shipping.fee)}`] : []),
    ...order.charges.map(({ name, amount }) => `${name} ${money(amount)}`),
  ];

  return (
    <>
      <Title text={t('Order {0}', order.id)}>
        <RecordPayment order={order} refresh={refresh} />
        {status === 'held' && (
          <Confirm label={t('Cancel order')} act={() => admin().cancelOrder({ orderId }).then(refresh)}>
            <p>{t('Its units go back on sale. This cannot be undone.')}</p>
          </Confirm>
        )}
        <RefundOrder order={order} refresh={refresh} />
        <Confirm
          label={t('Edit')}
          act={async (fields) =>
            admin()
              .editOrder({ orderId, ...changesIn(fields) })
              .then(refresh)
          }
        >
          <ShopFields order={order} />
        </Confirm>
        {details && (
          <Confirm label={t('Erase details')} act={() => admin().editOrder({ orderId, details: null }).then(refresh)}>
            <p>
              {t(
                "The buyer's details are deleted from this order for good. Backups, exports and events that were sent keep their copies.",
              )}
            </p>
          </Confirm>
        )}
        <EraseBuyer buyerId={buyerId} refresh={refresh} />
      </Title>
      <Alert>{error}</Alert>
      <p class="row" role="status">
        <Tag>{status}</Tag>
        {reason && word(reason)}
        <a href={`#/sales/${order.saleId}`}>{order.title}</a>
      </p>
      <div class="halves">
        <section class="card stack">
          <h2>{t('Order')}</h2>
          <Facts
            facts={[
              [t('Buyer'), order.buyerId],
              [t('SKU'), order.sku ?? '–'],
              [t('Total'), `${money(order.total)} (${parts.join(' + ')})`],
              [t('Reference'), order.reference ?? '–'],
              ...Object.entries(order.metadata),
              [t('Units refunded'), order.refundedQuantity],
              [t('Placed'), showTime(order.createdAt)],
              [t('Hold ends'), order.waitingToPaySince ? t('Stopped: in the queue to pay') : showTime(order.expiresAt)],
              [t('Confirmed'), showTime(order.confirmedAt)],
            ]}
          />
        </section>
        <section class="card stack">
          <h2>
            {LABELS.details} {order.detailsLocked && <Tag>locked</Tag>}
          </h2>
          {details ? <Details saleId={order.saleId} details={details} /> : <p class="muted">{t('None.')}</p>}
        </section>
      </div>
      <Table label={t('Payments')} items={order.payments} columns={PAYMENT_COLUMNS} />
      {order.refunds.length > 0 && (
        <Table label={t('Refunds')} items={order.refunds} columns={refundColumns(refresh)} />
      )}
    </>
  );
}
