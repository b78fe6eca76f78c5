import Type, { type Static } from 'typebox';
import type { Group } from '../../domain/group.js';
import {
  ALLOCATIONS,
  availableOf,
  DETAIL_FIELDS,
  MAX_STOCK,
  SALE_STATES,
  type Sale,
  stateOf,
  type Terms,
  VISIBILITIES,
} from '../../domain/sale.js';
import { JsonObject, Money, Nullable, Slug, Strict, Text, Time, viewTime } from './common.js';
import { DrawSummary, GroupView, viewDraw } from './drops.js';

const editable = {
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
  limitPerBuyer: Type.Integer({ minimum: 1, maximum: MAX_STOCK, default: 1 }),
  holdSeconds: Type.Integer({ minimum: 1, maximum: 30 * 86_400, default: 900, description: 'Time to pay' }),
  startsAt: Time,
  endsAt: Nullable(Time),
  paused: Type.Boolean({ default: false }),
  visibility: Type.Enum(VISIBILITIES, { type: 'string', default: 'public' }),
  showStock: Type.Boolean({ default: true, description: 'False hides the counts from the public' }),
  askFor: Type.Array(Type.Enum(DETAIL_FIELDS, { type: 'string' }), {
    uniqueItems: true,
    description: "The details that the buyer's page asks for before payment. The default is name, phone and address.",
  }),
  groupId: Nullable(Slug),
  waitlist: Type.Boolean({ default: false, description: 'Buyers can join a line once it is sold out' }),
  allocation: Type.Enum(ALLOCATIONS, { type: 'string', default: 'first_come' }),
  metadata: JsonObject('Anything the shop likes. Only the admin sees it.'),
};

const optional = Type.Partial(Type.Object(editable)).properties;
const Stock = Type.Integer({ minimum: 0, maximum: MAX_STOCK });
const Shards = Type.Integer({ minimum: 1, maximum: 64, default: 1 });

export const SaleEdit = Strict(optional);

export const SaleDraft = Strict({
  id: Type.Optional(Slug),
  ...optional,
  title: editable.title,
  price: Money,
  stock: Stock,
  shards: Type.Optional(Shards),
});

const InLine = Type.Integer({ description: 'Buyers who have entered the draw or are waiting' });
export const Counts = Type.Object({ stock: Stock, available: Stock, held: Stock, sold: Stock });
const { metadata, paused: _paused, visibility, ...shown } = editable;
const always = {
  id: Slug,
  ...shown,
  state: Type.Enum(SALE_STATES, { type: 'string' }),
  mayReturn: Type.Boolean({ description: 'Unpaid holds exist, so `sold_out` is not final' }),
  draw: Nullable(DrawSummary),
};

export const PublicSale = Type.Object({
  ...always,
  ...Type.Partial(Counts).properties,
  inLine: Type.Optional(InLine),
  group: Nullable(GroupView),
  payWith: Type.Array(Type.String(), { description: 'The payment providers that take its price' }),
});

export const AdminSale = Type.Object({
  ...always,
  ...Counts.properties,
  paused: editable.paused,
  visibility,
  metadata,
  shards: Shards,
  inLine: InLine,
  createdAt: Time,
});

export const PlannedSale = Type.Object({ id: Slug, ...editable, stock: Stock, shards: Shards });

export function readTerms<Body extends Static<typeof SaleEdit>>({ startsAt, endsAt, ...rest }: Body) {
  const times: Partial<Pick<Terms, 'startsAt' | 'endsAt'>> = {};
  if (startsAt !== undefined) times.startsAt = Date.parse(startsAt);
  if (endsAt !== undefined) times.endsAt = endsAt === null ? null : Date.parse(endsAt);
  return { ...rest, ...times };
}

export function viewTerms(terms: Terms) {
  return { ...terms, startsAt: viewTime(terms.startsAt), endsAt: viewTime(terms.endsAt) };
}

export function viewAdminSale(sale: Sale, now: number): Static<typeof AdminSale> {
  const { id, terms, counts, shards, createdAt } = sale;
  return {
    id,
    ...viewTerms(terms),
    ...counts,
    available: availableOf(counts),
    state: stateOf(sale, now),
    mayReturn: counts.held > 0,
    shards,
    inLine: sale.line.size,
    draw: viewDraw(sale),
    createdAt: viewTime(createdAt),
  };
}

/** Names each field, so that one added to a sale stays private until it is added here. */
export function viewPublicSale(
  sale: Sale,
  now: number,
  payWith: string[],
  group: Group | null,
): Static<typeof PublicSale> {
  const { id, terms, counts } = sale;
  const { title, sku, description, imageUrl, unit, price, listPrice, limitPerBuyer, holdSeconds, showStock } = terms;
  return {
    id,
    ...{ title, sku, description, imageUrl, unit, price, listPrice, limitPerBuyer, holdSeconds, showStock },
    ...{ askFor: terms.askFor, groupId: terms.groupId, waitlist: terms.waitlist, allocation: terms.allocation },
    startsAt: viewTime(terms.startsAt),
    endsAt: viewTime(terms.endsAt),
    ...(showStock && { ...counts, available: availableOf(counts), inLine: sale.line.size }),
    state: stateOf(sale, now),
    mayReturn: counts.held > 0,
    payWith,
    group,
    draw: viewDraw(sale),
  };
}

export const ActivityView = Type.Object({
  sale: AdminSale,
  journalSeq: Type.Integer({ description: 'The number of the last journal entry' }),
  queued: Nullable(Type.Integer({ description: 'Claims on their way to the ledger. Null while Redis is away.' })),
  refusals: Type.Record(Type.String(), Type.Integer(), {
    description: 'By code, over all instances, since the sale was made',
  }),
  stepSeconds: Type.Integer(),
  steps: Type.Array(
    Type.Object({ at: Time, ...Counts.properties, placed: Type.Integer({ description: 'Orders in this step' }) }),
  ),
});
