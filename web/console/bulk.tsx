import type { AdminSale, Args, SaleEdit } from '../../src/client/index.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Confirm } from './parts/buttons.js';
import { Choice, Field } from './parts/fields.js';
import type { Refresh } from './parts/table.js';
import { awaitsDraw, checkTimes } from './past-times.js';
import { VISIBILITIES } from './sale-fields.js';
import { readPrice, readTime } from './typed.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { zone } from './zone.js';

function editOf({ price, startsAt, endsAt, limitPerBuyer, visibility }: Fields, currency: string): SaleEdit {
  const edit = {
    price: price ? readPrice(LABELS.price, price, currency) : undefined,
    startsAt: startsAt ? readTime(LABELS.startsAt, startsAt) : undefined,
    endsAt: endsAt ? readTime(LABELS.endsAt, endsAt) : undefined,
    limitPerBuyer: limitPerBuyer ? Number(limitPerBuyer) : undefined,
    visibility: (visibility || undefined) as SaleEdit['visibility'],
  };
  if (Object.values(edit).every((value) => value === undefined)) throw new Error(t('Fill in what is to change.'));
  return edit;
}

interface Props {
  selection: Args<'endSales'>;
  /** All that it selects. */
  sales: AdminSale[];
  refresh: Refresh;
}

/** Changes all sales with a tag or in a group. */
export function Bulk({ selection, sales, refresh }: Props) {
  const currency = sales[0]?.price.currency;
  if (!currency) return null;
  const hasDraw = sales.some(awaitsDraw);
  async function report(call: Promise<{ items: AdminSale[] }>) {
    const { items } = await call;
    await refresh();
    return t('Sales changed: {0}.', items.length);
  }
  async function edit(change: SaleEdit) {
    await checkTimes(change, hasDraw);
    return report(admin().editSales({ ...selection, edit: change }));
  }
  return (
    <div class="row">
      <Confirm label={t('Pause all {0}', sales.length)} act={() => edit({ paused: true })}>
        {hasDraw && <p class="callout">{t('A pause does not put off a draw. Move its start to do that.')}</p>}
      </Confirm>
      <Confirm label={t('Resume all {0}', sales.length)} act={() => edit({ paused: false })} />
      <Confirm label={t('Edit all {0}', sales.length)} act={async (fields) => edit(editOf(fields, currency))}>
        <p>{t('An empty field changes nothing.')}</p>
        <Field label={`${LABELS.price} (${currency})`} name="price" inputMode="decimal" />
        <Field label={`${LABELS.startsAt} (${zone.value})`} name="startsAt" type="datetime-local" step={1} />
        <Field label={`${LABELS.endsAt} (${zone.value})`} name="endsAt" type="datetime-local" step={1} />
        <Field label={LABELS.limitPerBuyer} name="limitPerBuyer" type="number" min={1} />
        <Choice label={LABELS.visibility} name="visibility" options={{ '': t('As it is'), ...VISIBILITIES }} />
      </Confirm>
      <Confirm label={t('End all {0}', sales.length)} act={() => report(admin().endSales(selection))}>
        <p>{t('Selling stops now. Existing orders stand, and can still be paid.')}</p>
        {hasDraw && <p class="callout">{t('A draw that is still to come is never held.')}</p>}
      </Confirm>
    </div>
  );
}
