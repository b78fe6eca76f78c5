import Type, { type TProperties, type TSchema } from 'typebox';
import type { Page } from '../../domain/page.js';

/** An object that refuses unknown fields. */
export const Strict = <Fields extends TProperties>(fields: Fields) =>
  Type.Object(fields, { additionalProperties: false });

export const Nullable = <Schema extends TSchema>(schema: Schema) => Type.Union([schema, Type.Null()]);

export const Text = (maxLength: number, description?: string) => Type.String({ minLength: 1, maxLength, description });

export const JsonObject = (description: string) =>
  Type.Unsafe<Record<string, unknown>>({ type: 'object', additionalProperties: true, description });

export const Time = Type.String({
  format: 'date-time',
  // No leap second, which JavaScript cannot read.
  pattern: '^[1-9].{15}:[0-5]',
  description: 'An RFC 3339 time with an offset, such as 2027-01-01T10:00:00+08:00. In a URL, write + as %2B.',
});

export const Money = Strict({
  amount: Type.Integer({ minimum: 0, maximum: 999_999_999_999, description: 'In minor units: 9900 is 99.00 CNY' }),
  currency: Type.String({ pattern: '^[A-Z]{3}$', description: 'An ISO 4217 code in capitals, such as CNY or USD.' }),
});

export const Slug = Type.String({
  pattern: '^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$',
  description: 'Up to 64 letters, digits, hyphens and underscores, starting with a letter or digit.',
});

export const Ulid = Type.String({ pattern: '^[0-7][0-9A-HJKMNP-TV-Z]{25}$', description: 'A ULID.' });

export const BuyerId = Type.String({
  minLength: 1,
  maxLength: 255,
  pattern: '^[^\\u0000]*$',
  description: "The shop's own id for the buyer.",
});

const CURSORS = { number: '^\\d{1,15}$', ulid: '^[0-9A-Z]{26}$', timeAndUlid: '^\\d{1,15}-[0-9A-Z]{26}$' };

/** `limit` has a default, so a handler always gets one. */
export const pageQuery = (cursor: keyof typeof CURSORS) => ({
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, default: 100 })) as unknown as Type.TInteger,
  after: Type.Optional(Type.String({ pattern: CURSORS[cursor], description: 'The `next` of the page before.' })),
});

export const PageOf = <Item extends TSchema>(item: Item) =>
  Type.Object({ items: Type.Array(item), next: Nullable(Type.String()) });

export function viewPage<Item, View>({ items, next }: Page<Item>, view: (item: Item) => View): Page<View> {
  return { items: items.map((item) => view(item)), next };
}

export const Problem = Type.Object({
  type: Type.String(),
  title: Type.String(),
  status: Type.Integer(),
  code: Type.String({ description: 'Stable. Switch on this, not on `detail`.' }),
  detail: Type.String(),
});

export const IdempotencyHeader = {
  'Idempotency-Key': Type.Optional(Text(255, 'Makes a retry safe: the same key never acts twice.')),
};

export const PreferHeader = {
  Prefer: Type.Optional(Type.String({ description: '`respond-async`, or `wait=N` for up to 30 seconds' })),
};

const formatted = new Map<number, string>();

/** The orders of a batch share their times, and formatting one costs as much as the rest of an order's view. */
export function viewTime(ms: number): string;
export function viewTime(ms: number | null): string | null;
export function viewTime(ms: number | null): string | null {
  if (ms === null) return null;
  let text = formatted.get(ms);
  if (text === undefined) {
    if (formatted.size === 64) formatted.clear();
    text = new Date(ms).toISOString();
    formatted.set(ms, text);
  }
  return text;
}

export const PageConfig = Type.Object({ loginUrl: Nullable(Type.String()), demo: Type.Boolean() });
