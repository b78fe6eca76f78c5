import type { Group, ImportedSales, Mistake, PlannedSale } from '../../src/client/index.js';
import { Changes } from './changes.js';
import { Alert } from './parts/callouts.js';
import { type Column, Table } from './parts/table.js';
import { money, Pair } from './parts/text.js';
import { explain } from './words/explain.js';
import { t } from './words/index.js';
import { LABELS, labelOf } from './words/labels.js';
import { showTime } from './zone.js';

const findings = (title: string): Column<Mistake>[] => [
  [t('Row'), ({ row }) => row, 'number'],
  [t('Column'), ({ row, column }) => column && (row === null ? labelOf(column) : column)],
  [title, ({ message }) => explain(message), 'wide'],
];

export function Mistakes({ errors }: { errors: Mistake[] }) {
  return (
    <>
      <Alert>{t('The file has mistakes, so nothing can be imported yet.')}</Alert>
      <Table label={t('Mistakes')} items={errors} columns={findings(t('Mistakes'))} />
    </>
  );
}

const NEW: Column<PlannedSale>[] = [
  [
    LABELS.title,
    ({ title, sku, unit }) => <Pair under={[sku, unit].filter(Boolean).join(' · ')}>{title}</Pair>,
    'wide',
  ],
  [LABELS.price, ({ price }) => money(price), 'number'],
  [LABELS.listPrice, ({ listPrice }) => money(listPrice), 'number'],
  [LABELS.stock, ({ stock }) => stock, 'number'],
  [LABELS.limitPerBuyer, ({ limitPerBuyer }) => limitPerBuyer, 'number'],
  [LABELS.startsAt, ({ startsAt }) => showTime(startsAt), 'code'],
  [LABELS.endsAt, ({ endsAt }) => showTime(endsAt), 'code'],
  [LABELS.groupId, ({ groupId }) => groupId],
];

function Update(sale: ImportedSales['updated'][number]) {
  const before = { ...sale.before, ...(sale.stock !== sale.stockBefore && { stock: sale.stockBefore }) };
  return Object.keys(before).length > 0 ? <Changes before={before} after={sale} /> : t('No change');
}

const UPDATED: Column<ImportedSales['updated'][number]>[] = [
  [LABELS.title, ({ title, id }) => <Pair under={id}>{title}</Pair>, 'wide'],
  [t('Changes'), (sale) => <Update {...sale} />, 'wide'],
];

const GROUPS: Column<Group>[] = [
  [LABELS.title, ({ title, id }) => <Pair under={id}>{title}</Pair>, 'wide'],
  [LABELS.limitPerBuyer, ({ limitPerBuyer }) => limitPerBuyer, 'number'],
];

function Part<Item>(props: { label: string; items: Item[]; columns: Column<Item>[] }) {
  return props.items.length === 0 ? null : (
    <>
      <h2>
        {props.label} ({props.items.length})
      </h2>
      <Table {...props} />
    </>
  );
}

export function ImportPreview({ plan: { notes, groups, items, updated } }: { plan: ImportedSales }) {
  return (
    <>
      <Part label={t('To check')} items={notes} columns={findings(LABELS.note)} />
      <Part label={t('New groups')} items={groups} columns={GROUPS} />
      <Part label={t('New sales')} items={items} columns={NEW} />
      <Part label={t('Updated sales')} items={updated} columns={UPDATED} />
    </>
  );
}
