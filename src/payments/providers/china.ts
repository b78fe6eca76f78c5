import type { Money } from '../../domain/money.js';

export const MINUTE_MS = 60_000;
export const FIFTEEN_DAYS_MS = 15 * 24 * 60 * MINUTE_MS;
/** Both providers want a deadline at least a minute away. The rest is for the journey and the clocks. */
export const SHORTEST_MS = 70_000;
const BEIJING_OFFSET_MS = 8 * 60 * MINUTE_MS;
const MAX_FEN = 10_000_000_000;

/** As 2027-01-01T10:00:00, with no offset. */
export function beijingTime(ms: number): string {
  return new Date(ms + BEIJING_OFFSET_MS).toISOString().slice(0, 19);
}

export function objectToAllButYuan({ amount, currency }: Money): string | undefined {
  if (currency !== 'CNY') return 'takes only CNY';
  return amount > MAX_FEN ? 'takes at most 100,000,000 CNY' : undefined;
}

/** A title that both providers take: no emoji, none of the characters that Alipay forbids, and 127 bytes at most. */
export function subjectOf(title: string): string {
  const text = title.replace(/[/=&\p{Cc}\u{10000}-\u{10FFFF}]/gu, ' ').trim();
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(127));
  return text.slice(0, read) || 'Order';
}
