import Type, { type Static } from 'typebox';
import { Choice, JsonObject, Nullable, named, Strict, Text } from '../building.js';
import { OrderStatus } from './order.js';
import { PlannedSale } from './sale.js';

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export const DATE_ORDERS = ['ymd', 'dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

const style = {
  timeZone: Type.Optional(Text(64, 'Such as Asia/Shanghai or UTC+8')),
  decimalMark: Type.Optional(named('DecimalMark', Choice(DECIMAL_MARKS))),
};

export const ImportQuery = Type.Object({
  ...style,
  preview: Type.Optional(Type.Boolean({ description: 'True makes nothing' })),
  encoding: Type.Optional(Text(32, 'The default is utf-8')),
  dateOrder: Type.Optional(named('DateOrder', Choice(DATE_ORDERS))),
  currency: Type.Optional(Text(3, 'For rows that name none')),
});

export const ImportedSales = named('ImportedSales', Type.Object({ items: Type.Array(PlannedSale) }));

export const Mistake = named(
  'Mistake',
  Type.Object(
    { row: Nullable(Type.Integer()), column: Nullable(Type.String()), message: Type.String() },
    { description: 'Rows are numbered as a spreadsheet shows them.' },
  ),
);
export type Mistake = Static<typeof Mistake>;

export const ExportOptions = named('ExportOptions', Strict({ ...style, status: Type.Optional(OrderStatus) }));

/** What every export takes beside its filter. */
export const exportQuery = {
  ...style,
  expires: Type.Optional(Type.String({ description: 'Part of an export link' })),
  signature: Type.Optional(Type.String({ description: 'Part of an export link' })),
};

export const FinanceExport = named(
  'FinanceExport',
  Strict({
    kind: named('ExportKind', Choice(['orders', 'payments', 'refunds'])),
    ...style,
    filter: Type.Optional(named('ExportFilter', JsonObject('The query of the list of that kind'))),
  }),
);

export const ExportLink = named('ExportLink', Type.Object({ path: Type.String() }));
