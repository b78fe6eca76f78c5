import stringWidth from 'string-width';
import { type Money, toDecimal } from '../domain/money.js';

export type Cell = string | number | boolean | null | undefined;

/** Titles and buyer ids are other people's text, and must not move the cursor or recolour the terminal. */
export function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function money(value: Money | null): string | null {
  return value && `${toDecimal(value)} ${value.currency}`;
}

export function printTable(rows: Cell[][]): void {
  const texts = rows.map((row) => row.map((cell) => plain(String(cell ?? '-'))));
  const widths: number[] = [];
  for (const row of texts)
    for (const [i, text] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, stringWidth(text));
  const pad = (text: string, i: number) => text + ' '.repeat((widths[i] ?? 0) - stringWidth(text));
  for (const row of texts) console.log(row.map(pad).join('  ').trimEnd());
}

/** The value as JSON if that was asked for, or else the rows made from it. */
export function print<Value>({ json }: { json?: boolean }, value: Value, rows: (value: Value) => Cell[][]): void {
  if (json) console.log(JSON.stringify(value, null, 2));
  else printTable(rows(value));
}
