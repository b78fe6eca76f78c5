import { DateTime } from 'luxon';
import { useState } from 'preact/hooks';
import type { Args, Total } from '../../src/client/index.js';
import { type Fields, filledIn, onSubmit } from '../common/forms.js';
import { admin, follow, useRead } from './api.js';
import { DecimalMark, ORDER_COLUMNS } from './orders.js';
import { Alert, Choice, type Column, Confirm, Field, money, PagedTable, Table, Title } from './parts.js';
import { ORDER_COLUMN, PAYMENT_COLUMNS } from './payments.js';
import { refundColumns } from './refunds.js';
import { zone } from './zone.js';

const KINDS = { payments: 'Payments', refunds: 'Refunds', orders: 'Orders' };
type Kind = keyof typeof KINDS;
type Filter = Pick<Args<'listOrders'>, 'from' | 'to' | 'groupId' | 'reference'>;

const sum = (title: string, name: Exclude<keyof Total, 'currency' | 'provider'>): Column<Total> => [
  title,
  (total) => money({ amount: total[name], currency: total.currency }),
  'number',
];

const TOTAL_COLUMNS: Column<Total>[] = [
  ['Currency', ({ currency }) => currency],
  ['Provider', ({ provider }) => provider],
  ['Payments', ({ payments }) => payments, 'number'],
  sum('Paid', 'paid'),
  sum('Refunded', 'refunded'),
  sum('Owed', 'owed'),
  sum('Lost in disputes', 'lostInDisputes'),
  sum('Net', 'net'),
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
  return error ? <Alert>{error}</Alert> : <Table label="Totals" items={data?.items} columns={TOTAL_COLUMNS} />;
}

function List({ kind, filter }: { kind: Kind; filter: Filter }) {
  const label = KINDS[kind];
  if (kind === 'orders') {
    return (
      <PagedTable
        read={(client, page) => client.listOrders({ ...filter, ...page })}
        label={label}
        columns={() => ORDER_COLUMNS}
      />
    );
  }
  if (kind === 'payments') {
    return (
      <PagedTable
        read={(client, page) => client.listPayments({ ...filter, ...page })}
        label={label}
        columns={() => [ORDER_COLUMN, ...PAYMENT_COLUMNS]}
      />
    );
  }
  return (
    <PagedTable
      read={(client, page) => client.listRefunds({ ...filter, ...page })}
      label={label}
      columns={(reload) => [ORDER_COLUMN, ...refundColumns(reload)]}
    />
  );
}

export function Finance() {
  const [today] = useState(() => DateTime.now().setZone(zone.value).toFormat('yyyy-MM-dd'));
  const [shown, setShown] = useState({ fields: { kind: 'payments', first: today, last: today } as Fields, turn: 0 });
  const kind = shown.fields.kind as Kind;
  const filter = filterOf(shown.fields);
  const show = onSubmit((fields) => setShown({ fields, turn: shown.turn + 1 }));

  async function download(fields: Fields) {
    const style = filledIn<Args<'createFinanceExportLink'>>(fields);
    const { path } = await admin().createFinanceExportLink({ ...style, kind, filter, timeZone: zone.value });
    follow(path);
  }

  return (
    <>
      <Title text="Finance">
        <Confirm label="Export CSV" act={download}>
          <p>All of the {kind} that the form finds.</p>
          <DecimalMark />
        </Confirm>
      </Title>
      {/* A change applies at once, so that the export never differs from what the form says. */}
      <form class="filters" onSubmit={show} onChange={({ currentTarget }) => currentTarget.requestSubmit()}>
        <Choice label="Show" name="kind" options={KINDS} />
        <Field label="First day" name="first" type="date" defaultValue={today} />
        <Field label="Last day" name="last" type="date" defaultValue={today} />
        <Field label="Group id" name="groupId" type="search" />
        <Field label="Or a payment's reference" name="reference" type="search" />
        <button type="submit">Find</button>
      </form>
      <div key={shown.turn + zone.value} class="stack">
        {!filter.reference && <Totals filter={filter} />}
        <List kind={kind} filter={filter} />
      </div>
    </>
  );
}
