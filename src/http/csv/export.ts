import { stringify } from 'csv-stringify/sync';
import { DateTime } from 'luxon';
import type { DecimalMark } from '../../contract/types.js';
import { type Money, toDecimal } from '../../domain/money.js';

export interface Style {
  timeZone?: string;
  decimalMark?: DecimalMark;
}

/** Writes values in an export's style. */
interface Writer {
  amount(money: Money): string;
  time(ms: number | null): string;
}

/** Each column's header, and its cell for an item. */
export type Columns<Item> = Record<string, (item: Item, write: Writer) => string | number | null>;

/** A spreadsheet that splits at the other delimiter would start a cell in the middle of ours, so look there too. */
const FORMULA = /(^|[,;\t\r\n])(?=[\s"]{0,64}[=+@＝＋＠－-]|[\s"]{65})/g;
const LIKE_NUMBER_OR_DATE =
  /^(?:[\d\s.,:/%()$€£¥eE+-]+|true|false|[\d\s/-]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s/-]*\d*)$/i;
const SAFE_INTEGER = /^[1-9]\d{0,10}$/;

/** Someone's text, such that a spreadsheet neither runs it nor rewrites it. */
export function textCell(value: unknown): string {
  const text = typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
  const inert = text.replace(FORMULA, "$1'");
  // The tab does not show, and keeps Excel from rounding a long id or dropping its zeros.
  return inert.length <= 255 && LIKE_NUMBER_OR_DATE.test(inert) && /\d|^[tf]/i.test(inert) && !SAFE_INTEGER.test(inert)
    ? `${inert}\t`
    : inert;
}

/** The rows of a page share their seconds, and formatting one costs more than the rest of a row. */
function writerFor({ timeZone: zone = 'UTC', decimalMark }: Style): Writer {
  const times = new Map<number, string>();
  return {
    amount: (money) => (decimalMark === 'comma' ? toDecimal(money).replace('.', ',') : toDecimal(money)),
    time(ms) {
      if (ms === null) return '';
      const second = Math.floor(ms / 1000);
      const text =
        times.get(second) ?? DateTime.fromSeconds(second, { zone, locale: 'en' }).toFormat('yyyy-MM-dd HH:mm:ssZZ');
      times.set(second, text);
      return text;
    },
  };
}

/** Holds one page at a time. */
export async function* asCsv<Item>(
  pages: AsyncIterable<Item[]>,
  columns: Columns<Item>,
  style: Style,
): AsyncGenerator<string> {
  const format = {
    // Excel splits at semicolons wherever the decimal mark is a comma.
    delimiter: style.decimalMark === 'comma' ? ';' : ',',
    record_delimiter: 'windows',
    quoted_match: /[\t\r\n,;]/,
  };
  const cells = Object.values(columns);
  // Without the byte order mark Excel reads the file in the system's own code page.
  yield `\uFEFF${stringify([Object.keys(columns)], format)}`;
  for await (const items of pages) {
    const writer = writerFor(style);
    yield stringify(
      items.map((item) => cells.map((cellOf) => cellOf(item, writer))),
      format,
    );
  }
}
