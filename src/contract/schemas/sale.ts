import Type, { type Static } from 'typebox';
import { ALLOCATIONS, DETAIL_FIELDS, MAX_STOCK, SALE_STATES, VISIBILITIES } from '../../domain/sale.js';
import { Choice, JsonObject, Nullable, named, PageOf, Strict, Text } from '../building.js';
import { Money, Slug, Time } from './common.js';
import { Group } from './group.js';
import { DrawSummary } from './line.js';

export const SaleState = named('SaleState', Choice(SALE_STATES));
export type SaleState = Static<typeof SaleState>;

export const DetailField = named('DetailField', Choice(DETAIL_FIELDS));
export type DetailField = Static<typeof DetailField>;

// Defaults are told in words. A generated client would send a `default` with every edit, and so undo earlier ones.
const shownTerms = {
  title: Text(200),
  sku: Nullable(Text(100, "The shop's own name for the item. Copied to each order.")),
  description: Nullable(Type.String({ maxLength: 5000 })),
  imageUrl: Nullable(
    Type.String({
      maxLength: 2000,
      pattern: '^(https?://|/)\\S+$',
      description: 'An http or https address, or a path that starts with a slash.',
    }),
  ),
  unit: Nullable(Text(100, 'What one unit is, such as "box of 6"')),
  price: Money,
  listPrice: Nullable(Money),
  limitPerBuyer: Type.Integer({ minimum: 1, maximum: MAX_STOCK, description: '1 in a new sale' }),
  holdSeconds: Type.Integer({ minimum: 1, maximum: 30 * 86_400, description: 'Time to pay. 900 in a new sale.' }),
  startsAt: Time,
  endsAt: Nullable(Time),
  showStock: Type.Boolean({ description: 'False hides the counts from the public. True in a new sale.' }),
  askFor: Type.Array(DetailField, {
    uniqueItems: true,
    description: "The details that the buyer's page asks a winner for. Name, phone and address in a new sale.",
  }),
  groupId: Nullable(Slug),
  waitlist: Type.Boolean({ description: 'Buyers can join a line once it is sold out. False in a new sale.' }),
  allocation: named('Allocation', Choice(ALLOCATIONS, '`first_come` in a new sale')),
};

const terms = {
  ...shownTerms,
  paused: Type.Boolean(),
  visibility: named('Visibility', Choice(VISIBILITIES, '`public` in a new sale')),
  metadata: named('Metadata', JsonObject('Anything the shop likes. Only the admin sees it.')),
};

const optionalTerms = Type.Partial(Type.Object(terms)).properties;
const Units = Type.Integer({ minimum: 0, maximum: MAX_STOCK });
const Shards = Type.Integer({ minimum: 1, maximum: 64, description: 'The default is 1' });
const InLine = Type.Integer({ description: 'Buyers who have entered the draw or are waiting' });

export const Terms = named('Terms', Type.Object(terms));
export type Terms = Static<typeof Terms>;

export const Counts = named('Counts', Type.Object({ stock: Units, available: Units, held: Units, sold: Units }));
export type Counts = Static<typeof Counts>;

export const SaleDraft = named(
  'SaleDraft',
  Strict({
    id: Type.Optional(Slug),
    ...optionalTerms,
    title: terms.title,
    price: Money,
    stock: Units,
    shards: Type.Optional(Shards),
  }),
);
export type SaleDraft = Static<typeof SaleDraft>;

export const SaleEdit = named('SaleEdit', Strict(optionalTerms));
export type SaleEdit = Static<typeof SaleEdit>;

export const StockChange = named(
  'StockChange',
  Strict({
    delta: Type.Integer({
      minimum: -MAX_STOCK,
      maximum: MAX_STOCK,
      description: 'Units to add, or if negative remove',
    }),
    note: Type.Optional(Type.String({ maxLength: 500 })),
  }),
);

const situation = {
  state: SaleState,
  mayReturn: Type.Boolean({ description: 'Unpaid holds exist, so `sold_out` is not final' }),
  draw: Nullable(DrawSummary),
};

export const Sale = named(
  'Sale',
  Type.Object({
    id: Slug,
    ...shownTerms,
    ...situation,
    ...Type.Partial(Counts).properties,
    inLine: Type.Optional(InLine),
    anyoneInLine: Type.Boolean({ description: 'If so, units that come back go to the line, and not on sale' }),
    group: Nullable(Group),
    payWith: Type.Array(Type.String(), { description: 'The payment providers that take its price' }),
  }),
);
export type Sale = Static<typeof Sale>;
export const SalePage = PageOf('SalePage', Sale);

export const AdminSale = named(
  'AdminSale',
  Type.Object({
    id: Slug,
    ...terms,
    ...situation,
    ...Counts.properties,
    shards: Shards,
    inLine: InLine,
    createdAt: Time,
  }),
);
export type AdminSale = Static<typeof AdminSale>;
export const AdminSalePage = PageOf('AdminSalePage', AdminSale);

export const PlannedSale = named('PlannedSale', Type.Object({ id: Slug, ...terms, stock: Units, shards: Shards }));
export type PlannedSale = Static<typeof PlannedSale>;
