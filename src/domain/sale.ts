import { refuseCheckoutTerms } from './checkout-rules.js';
import type { Draw } from './draw.js';
import type { Requirements } from './eligibility.js';
import { decimalsOf, type Money } from './money.js';
import type { Question, Shipping } from './questions.js';
import { NO_SUCH_SALE, Refusal } from './refusal.js';

export const MAX_STOCK = 1_000_000_000;
/** In a new sale. A stored one that has no such term has no limit. */
export const USUAL_UNPAID_HOLDS = 3;
const MAX_PRICE = 999_999_999_999;
export const VISIBILITIES = ['public', 'unlisted', 'draft'] as const;
export const DETAIL_FIELDS = ['name', 'phone', 'email', 'address'] as const;
export const ALLOCATIONS = ['first_come', 'draw'] as const;
export const SALE_STATES = ['scheduled', 'open', 'sold_out', 'paused', 'ended'] as const;

export type SaleState = (typeof SALE_STATES)[number];

/** What an operator may edit. Times are epoch milliseconds. */
export interface Terms {
  title: string;
  sku: string | null;
  description: string | null;
  imageUrl: string | null;
  unit: string | null;
  price: Money;
  listPrice: Money | null;
  limitPerBuyer: number;
  holdSeconds: number;
  startsAt: number;
  endsAt: number | null;
  paused: boolean;
  visibility: (typeof VISIBILITIES)[number];
  showStock: boolean;
  /** What the buyer's page asks for before it lets a winner pay. */
  askFor: (typeof DETAIL_FIELDS)[number][];
  metadata: Record<string, unknown>;
  groupId: string | null;
  waitlist: boolean;
  allocation: (typeof ALLOCATIONS)[number];
  requires: Requirements;
  needsCode: boolean;
  needsChallenge: boolean;
  maxUnpaidHolds: number | null;
  checkoutUrl: string | null;
  /** Winners a second. */
  checkoutRate: number;
  tags: string[];
  questions: Question[];
  shipping: Shipping[];
  /** When, after its end, its buyers' personal data is erased. */
  eraseAfterDays: number | null;
  /** It never changes, or pretend money could buy real units. */
  test: boolean;
}

export interface Line {
  /** Buyers who have entered or are waiting. */
  size: number;
  /** The last place that was given out. */
  places: number;
  draw: Draw | null;
}

export interface Counts {
  stock: number;
  held: number;
  sold: number;
}

/** A point in a sale's journal. The random tag tells apart two histories that reached the same number. */
export interface Head {
  seq: number;
  tag: string;
}

export interface Sale {
  id: string;
  /** Random, so that a sale of the same id in another database never shares this one's gate. */
  uid: string;
  shards: number;
  createdAt: number;
  /** Of its last commit. */
  changedAt: number;
  /** A deleted sale stays as an ended draft, which the feed and the books still need. */
  deletedAt: number | null;
  terms: Terms;
  counts: Counts;
  line: Line;
  head: Head;
}

export type NewSale = Pick<Sale, 'id' | 'shards' | 'terms'> & { stock: number };

export const START: Head = { seq: 0, tag: '-' };

export const oldestFirst = (a: Sale, b: Sale) => (a.uid < b.uid ? -1 : 1);

export function sameHead(a: Head, b: Head): boolean {
  return a.seq === b.seq && a.tag === b.tag;
}

export function availableOf({ stock, held, sold }: Counts): number {
  return stock - held - sold;
}

/** A draft does not exist for buyers, but for the orders that they have in it. */
export function isShown({ terms }: Sale): boolean {
  return terms.visibility !== 'draft';
}

export const isDeleted = ({ deletedAt }: Sale) => deletedAt !== null;

/** For operators, a deleted sale does not exist. */
export const unlessDeleted = (sale: Sale | undefined): Sale | Refusal =>
  sale && !isDeleted(sale) ? sale : NO_SUCH_SALE;

export const hasEnded = ({ endsAt }: Pick<Terms, 'endsAt'>, now: number) => endsAt !== null && now >= endsAt;

export function awaitsDraw({ line: { draw } }: Sale): boolean {
  return draw !== null && draw.drawnAt === null;
}

export function stateOf(sale: Sale, now: number): SaleState {
  const { terms, counts, line } = sale;
  if (hasEnded(terms, now)) return 'ended';
  if (terms.paused) return 'paused';
  if (now < terms.startsAt || awaitsDraw(sale)) return 'scheduled';
  return availableOf(counts) === 0 || line.size > 0 ? 'sold_out' : 'open';
}

/** Also for stored terms, which lack every field that was added after they were written. */
export function termsWithDefaults(given: Pick<Terms, 'title' | 'price'> & Partial<Terms>, now: number): Terms {
  return {
    sku: null,
    description: null,
    imageUrl: null,
    unit: null,
    listPrice: null,
    limitPerBuyer: 1,
    holdSeconds: 900,
    startsAt: now,
    endsAt: null,
    paused: false,
    visibility: 'public',
    showStock: true,
    askFor: ['name', 'phone', 'address'],
    metadata: {},
    groupId: null,
    waitlist: false,
    allocation: 'first_come',
    requires: {},
    needsCode: false,
    needsChallenge: false,
    maxUnpaidHolds: null,
    checkoutUrl: null,
    checkoutRate: 10,
    tags: [],
    questions: [],
    shipping: [],
    eraseAfterDays: null,
    test: false,
    ...given,
  };
}

/** The rules that span several fields. The shape of each single field is the HTTP schema's job. */
export function checkTerms(terms: Terms, hasNewTimes = true): Refusal | undefined {
  const { price, listPrice, startsAt, endsAt, limitPerBuyer, checkoutUrl } = terms;
  if (decimalsOf(price.currency) === undefined) {
    return invalid(`price.currency "${price.currency}" is unknown. Use an ISO 4217 code, such as CNY or USD.`);
  }
  if (listPrice && listPrice.currency !== price.currency) {
    return invalid(`listPrice.currency must be ${price.currency}, like the price.`);
  }
  for (const [name, money] of Object.entries({ price, listPrice })) {
    if (money && money.amount > MAX_PRICE) return invalid(`${name}.amount must be <= ${MAX_PRICE}.`);
  }
  // A sale that was ended before its start keeps both times.
  if (hasNewTimes && endsAt !== null && endsAt <= startsAt) {
    return invalid(`endsAt must be later than startsAt, which is ${new Date(startsAt).toISOString()}.`);
  }
  if (terms.shipping.some(({ fee }) => fee.amount > MAX_PRICE))
    return invalid(`shipping.fee.amount must be <= ${MAX_PRICE}.`);
  if (
    !Number.isSafeInteger(price.amount * limitPerBuyer + Math.max(0, ...terms.shipping.map(({ fee }) => fee.amount)))
  ) {
    return invalid('price.amount times limitPerBuyer must be below 2^53, so that every total is exact.');
  }
  return (
    refuseCheckoutTerms(terms, DETAIL_FIELDS) ?? (checkoutUrl === null ? undefined : refuseCheckoutUrl(checkoutUrl))
  );
}

function refuseCheckoutUrl(text: string): Refusal | undefined {
  const url = URL.parse(text);
  if (!url || !['http:', 'https:'].includes(url.protocol))
    return invalid('checkoutUrl must be an http or https address.');
  if (url.username || url.password) return invalid('checkoutUrl is shown to buyers, so it cannot hold a password.');
  if (url.searchParams.has('order'))
    return invalid('checkoutUrl cannot have the parameter "order", which Doorbuster adds.');
  return undefined;
}

export function editTerms(terms: Terms, edit: Partial<Terms>): Terms | Refusal {
  if (edit.price && edit.price.currency !== terms.price.currency) {
    return invalid(`price.currency cannot change from ${terms.price.currency}. Make a new sale instead.`);
  }
  const edited = { ...terms, ...edit };
  return checkTerms(edited, edited.startsAt !== terms.startsAt || edited.endsAt !== terms.endsAt) ?? edited;
}

/** Those of `before` that differ in `after`. */
export function termsBefore(before: Terms, after: Terms): Partial<Terms> {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(after[name as keyof Terms]);
  return Object.fromEntries(Object.entries(before).filter(differs));
}

/** A draw that nobody had time to enter would only be a slower first come, first served. */
export function refuseLateDraw({ allocation, startsAt }: Terms, now: number): Refusal | undefined {
  return allocation === 'draw' && startsAt <= now
    ? invalid('startsAt must be in the future for a draw: buyers enter before it.')
    : undefined;
}

export function noSuchGroup(id: string): Refusal {
  return invalid(`groupId "${id}" is not a group. Make the group first.`);
}

function invalid(detail: string): Refusal {
  return new Refusal('invalid_request', detail);
}
