import type { AdminSale } from '../../src/client/index.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Codes } from './codes.js';
import { History } from './history.js';
import { Line } from './line.js';
import { Live } from './live.js';
import { SaleOrders } from './orders.js';
import { Confirm, PauseButtons } from './parts/buttons.js';
import { Alert } from './parts/callouts.js';
import { Field } from './parts/fields.js';
import type { Refresh } from './parts/table.js';
import { money, Tag, Title } from './parts/text.js';
import { awaitsDraw } from './past-times.js';
import { SaleForm } from './sale-form.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { showTime } from './zone.js';

const TABS = {
  '': t('Live'),
  orders: t('Orders'),
  line: t('Line'),
  codes: t('Codes'),
  history: t('History'),
  edit: t('Edit'),
};

function Actions({ sale, refresh }: { sale: AdminSale; refresh: Refresh }) {
  const { id: saleId, title, test } = sale;
  async function changeStock({ delta, note }: Fields, key: string) {
    const { stock } = await admin().changeStock({ saleId, delta: Number(delta), note: note || undefined }, { key });
    await refresh();
    return t('The stock is now {0}.', stock.toLocaleString());
  }
  return (
    <div class="row">
      <PauseButtons
        isPaused={sale.paused}
        set={(paused, options) => admin().editSale({ saleId, paused }, options).then(refresh)}
      />
      <Confirm label={t('Change stock')} act={changeStock}>
        <Field
          label={LABELS.delta}
          name="delta"
          type="number"
          required
          hint={t('A negative number removes units. {0} are available.', sale.available)}
        />
        <Field label={LABELS.note} name="note" maxLength={500} hint={t('Why, and who asked for it')} />
      </Confirm>
      <a class="button" href={`../?sale=${saleId}`} target="_blank" rel="noreferrer">
        {t("Buyer's page")}
      </a>
      <a class="button" href={`#/new/${saleId}`}>
        {t('Copy')}
      </a>
      {sale.state !== 'ended' && (
        <Confirm label={t('End sale')} act={() => admin().endSale({ saleId }).then(refresh)}>
          <p>{t('Selling stops now. Existing orders stand, and can still be paid.')}</p>
          {awaitsDraw(sale) && <p class="callout">{t('A draw that is still to come is never held.')}</p>}
        </Confirm>
      )}
      {sale.state === 'ended' && (
        <Confirm
          label={t('Erase personal data')}
          act={async () => t('Erased. Orders that had details: {0}.', (await admin().eraseSale({ saleId })).orders)}
        >
          <p>
            {t(
              "All buyers' names, addresses and answers in this sale are deleted for good, also of orders that you have not shipped. Export them first.",
            )}
          </p>
        </Confirm>
      )}
      {(test || sale.held + sale.sold === 0) && (
        <Confirm
          label={t('Delete sale')}
          act={() =>
            admin()
              .deleteSale({ saleId })
              .then(() => location.assign('#/'))
          }
        >
          <p>
            {test
              ? t('“{0}” is deleted for good, with its line, its codes and all its orders.', title)
              : t('“{0}” is deleted for good, with its line and codes.', title)}
          </p>
        </Confirm>
      )}
    </div>
  );
}

export function Sale({ saleId, tab = '' }: { saleId: string; tab: string | undefined }) {
  const { data: sale, error, refresh } = useRead((client) => client.getAdminSale({ saleId }), [saleId], 2000);
  if (!sale) return <Alert>{error}</Alert>;
  const { startsAt, endsAt, groupId } = sale;
  return (
    <>
      <Title text={sale.title} />
      <Actions sale={sale} refresh={refresh} />
      <Alert>{error}</Alert>
      <p class="row muted">
        <Tag>{sale.state}</Tag>
        {sale.paused && sale.state !== 'paused' && <Tag>paused</Tag>}
        {sale.test && <Tag>test</Tag>}
        {[
          sale.id,
          money(sale.price),
          t('stock {0}', sale.stock.toLocaleString()),
          t('limit {0}', sale.limitPerBuyer),
          endsAt ? t('from {0} to {1}', showTime(startsAt), showTime(endsAt)) : t('from {0}', showTime(startsAt)),
        ].join(' · ')}
        {groupId && <a href={`#/groups/${groupId}`}>{`${LABELS.groupId} ${groupId}`}</a>}
      </p>
      {sale.paused && awaitsDraw(sale) && (
        <p role="alert" class="callout">
          {t('A pause does not put off a draw. Move its start to do that.')}
        </p>
      )}
      <nav class="tabs" aria-label={t('This sale')}>
        {Object.entries(TABS).map(([name, label]) => (
          <a key={name} href={`#/sales/${saleId}/${name}`} aria-current={name === tab ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      {tab === '' && <Live saleId={saleId} />}
      {tab === 'orders' && <SaleOrders saleId={saleId} />}
      {tab === 'line' && <Line sale={sale} refresh={refresh} />}
      {tab === 'codes' && <Codes sale={sale} />}
      {tab === 'history' && <History sale={sale} />}
      {tab === 'edit' && <SaleForm saleId={saleId} isNew={false} onSaved={refresh} />}
    </>
  );
}
