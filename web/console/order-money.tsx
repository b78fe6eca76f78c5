import type { AdminOrder } from '../../src/client/index.js';
import { liveUnitsOf } from '../../src/domain/order.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Confirm } from './parts/buttons.js';
import { Check, Field } from './parts/fields.js';
import type { Refresh } from './parts/table.js';
import { money } from './parts/text.js';
import { readPrice } from './typed.js';
import { t, word } from './words/index.js';
import { LABELS } from './words/labels.js';

interface Props {
  order: AdminOrder;
  refresh: Refresh;
}

export function RecordPayment({ order: { id: orderId, status, total, payments }, refresh }: Props) {
  if (total.amount === 0) return null;
  const canConfirm = status === 'held' || status === 'expired';
  const opened = payments.find((payment) => payment.status === 'pending' && payment.managed);

  async function confirm({ reference = '', charge, chargeName, others = '' }: Fields) {
    const charges = charge
      ? [{ name: chargeName?.trim() || t('Freight'), amount: readPrice(LABELS.charges, charge, total.currency) }]
      : undefined;
    const orders = others
      .toUpperCase()
      .split(/[\s,，]+/)
      .filter(Boolean)
      .map((id) => ({ orderId: id }));
    const all =
      orders.length === 0
        ? [await admin().confirmOrder({ orderId, reference, charges })]
        : (await admin().confirmOrders({ reference, orders: [{ orderId, charges }, ...orders] })).items;
    await refresh();
    const isDueBack = all.some((order) => order.payments.at(-1)?.status === 'refund_due');
    return isDueBack ? t('Recorded, but money is due back. See Refunds.') : t('The payment is recorded.');
  }

  return (
    <Confirm label={canConfirm ? t('Confirm payment') : t('Record a payment')} act={confirm}>
      <p>
        {canConfirm
          ? t(
              'Record that the shop has taken {0}. If the units are gone, the money becomes a refund due.',
              money(total),
            )
          : t(
              'Record that the shop has taken {0}. This order is {1}, so the money becomes a refund due.',
              money(total),
              word(status),
            )}
      </p>
      <Field
        label={t('Payment reference')}
        name="reference"
        required
        maxLength={255}
        hint={
          opened &&
          t(
            'If it came through {0}, give their id for it. Their notice then counts as this payment.',
            word(opened.provider),
          )
        }
      />
      <details>
        <summary>{t('More was paid with it')}</summary>
        <div class="stack">
          <Field label={`${LABELS.charges} (${total.currency})`} name="charge" inputMode="decimal" />
          <Field label={t('What that is for')} name="chargeName" maxLength={100} placeholder={t('Freight')} />
          <Field label={LABELS.orders} name="others" hint={t('Their ids, between commas')} />
        </div>
      </details>
    </Confirm>
  );
}

export function RefundOrder({ order, refresh }: Props) {
  const payment = order.payments.find(
    ({ status, reason }) => status === 'applied' || (status === 'refund_due' && reason === 'order_refunded'),
  );
  const units = liveUnitsOf(order);
  if (order.status !== 'confirmed' && payment?.status !== 'applied' && !payment?.managed) return null;
  const { currency } = order.total;
  const gone = order.refunds.filter(({ paymentId }) => paymentId === payment?.id);
  const left = gone.reduce((kept, { amount }) => kept - amount.amount, payment?.amount.amount ?? 0);
  const kept = { currency, amount: payment?.dispute?.status === 'lost' ? 0 : left };

  async function refund(fields: Fields, key: string) {
    const { quantity, amount } = fields;
    await admin().refundOrder(
      {
        orderId: order.id,
        quantity: quantity ? Number(quantity) : undefined,
        amount: amount ? readPrice(LABELS.amount, amount, currency) : undefined,
        restock: 'restock' in fields,
        source: 'isMade' in fields ? 'provider' : undefined,
      },
      { key },
    );
    await refresh();
    return payment?.managed === false ? t('Recorded. The shop now has to pay it back.') : t('The refund is recorded.');
  }

  return (
    <Confirm label={t('Refund')} act={refund}>
      {payment && (
        <p class="callout">
          {payment.managed
            ? t('{0} is asked to pay the buyer back.', word(payment.provider))
            : t('No money moves here. The shop took this money, and has to pay it back itself.')}
        </p>
      )}
      <p>
        {t(
          'With both fields empty, it covers all that is left: {0}, and units: {1}. This cannot be undone.',
          money(kept),
          units,
        )}
      </p>
      {units > 0 && <Field label={t('Units to take back')} name="quantity" type="number" min={1} max={units} />}
      <Field
        label={`${LABELS.amount} (${currency})`}
        name="amount"
        inputMode="decimal"
        hint={t('If empty, the price of those units. An amount alone takes back no unit.')}
      />
      <Check label={t('Put the units back on sale')} name="restock" defaultChecked />
      {payment?.managed && (
        <Check label={t('It was refunded at {0} already: only record it', word(payment.provider))} name="isMade" />
      )}
    </Confirm>
  );
}
