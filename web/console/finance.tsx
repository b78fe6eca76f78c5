import { DateTime } from 'luxon';
import { useState } from 'preact/hooks';
import type { Args, Total } from '../../src/client/index.js';
import { type Fields, filledIn } from '../common/forms.js';
import { useKept } from './address.js';
import { admin } from './api.js';
import { Export } from './export.js';
import { ORDER_COLUMNS } from './orders.js';
import { Alert } from './parts/callouts.js';
import { Choice, Field, Filters } from './parts/fields.js';
import { type Column, PagedTable, Table } from './parts/table.js';
import { money, Title } from './parts/text.js';
import { ORDER_COLUMN, PAYMENT_COLUMNS } from './payments.js';
import { refundColumns } from './refunds.js';
import { useGroups } from './use-groups.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { zone } from './zone.js';

const KINDS = { payments: t('Payments'), refunds: t('Refunds'), orders: t('Orders') };
type Kind = keyof typeof KINDS;
type Filter = Pick<Args<'listOrders'>, 'from' | 'to' | 'groupId' | 'reference'>;

const sum = (title: string, name: Exclude<keyof Total, 'currency' | 'provider'>): Column<Total> => [
  title,
  (total) => money({ amount: total[name], currency: total.currency }),
  'number',
];

const TOTAL_COLUMNS: Column<Total>[] = [
  [t('Currency'), ({ currency }) => currency],
  [t('Provider'), ({ provider }) => provider],
  [t('Payments'), ({ payments }) => payments, 'number'],
  sum(t('Paid'), 'paid'),
  sum(t('Refunded'), 'refunded'),
  sum(t('Owed'), 'owed'),
  sum(t('Lost in disputes'), 'lostInDisputes'),
  sum(t('Net'), 'net'),
];

/** Whole days in the console's time zone. A reference is looked for over all time. */
function filterOf({ first, last, groupId = '', reference = '' }: Fields): Filter {
  if (reference.trim()) return { reference };
  const startOf = (day: string | undefined, days: number) =>
    day ? (DateTime.fromISO(day, { zone: zone.value }).plus({ days }).startOf('day').toISO() ?? day) : '';
  return filledIn({ from: startOf(first, 0), to: startOf(last, 1), groupId: groupId.trim() });
}

function Totals({ filter }: { filter: Filter }) {
  const { data, error } = useRead((client) => client.getTotals(filter), [filter], null);
  return error ? <Alert>{error}</Alert> : <Table label={t('Totals')} items={data?.items} columns={TOTAL_COLUMNS} />;
}

function List({ kind, filter }: { kind: Kind; filter: Filter }) {
  const label = KINDS[kind];
  if (kind === 'orders') {
    return (
      <PagedTable
        read={(client, page) => client.listOrders({ ...filter, ...page })}
        inputs={[filter]}
        label={label}
        columns={() => ORDER_COLUMNS}
      />
    );
  }
  if (kind === 'payments') {
    return (
      <PagedTable
        read={(client, page) => client.listPayments({ ...filter, ...page })}
        inputs={[filter]}
        label={label}
        columns={() => [ORDER_COLUMN, ...PAYMENT_COLUMNS]}
      />
    );
  }
  return (
    <PagedTable
      read={(client, page) => client.listRefunds({ ...filter, ...page })}
      label={label}
      columns={(refresh) => [ORDER_COLUMN, ...refundColumns(refresh)]}
    />
  );
}

export function Finance() {
  const today = DateTime.now().setZone(zone.value).toFormat('yyyy-MM-dd');
  const [fields, setFields] = useKept<Fields>('filters', { kind: 'payments', first: today, last: today });
  const [round, setRound] = useState(0);
  const groups = useGroups();
  const kind = fields.kind as Kind;
  const filter = filterOf(fields);
  function show(next: Fields) {
    // Find with nothing changed adds the totals up again.
    if (JSON.stringify(filterOf(next)) === JSON.stringify(filter)) setRound(round + 1);
    setFields(next);
  }

  return (
    <>
      <Title text={t('Finance')}>
        <Export link={(style) => admin().createFinanceExportLink({ ...style, kind, filter })}>
          <p>{t('{0}: all that the form finds.', KINDS[kind])}</p>
        </Export>
      </Title>
      <Filters apply={show}>
        <Choice label={t('Show')} name="kind" options={KINDS} value={kind} />
        <Field label={t('First day')} name="first" type="date" defaultValue={fields.first} />
        <Field label={t('Last day')} name="last" type="date" defaultValue={fields.last} />
        <Choice label={LABELS.groupId} name="groupId" options={[['', t('Any')], ...groups]} value={fields.groupId} />
        <Field label={t("Or a payment's reference")} name="reference" type="search" defaultValue={fields.reference} />
      </Filters>
      {!filter.reference && <Totals key={round} filter={filter} />}
      <List key={kind} kind={kind} filter={filter} />
    </>
  );
}
