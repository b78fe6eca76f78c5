import { stringify } from 'csv-stringify/sync';
import { DateTime } from 'luxon';
import type { QueryOf } from '../../contract/operations.js';
import { toDecimal } from '../../domain/money.js';
import { type Order, totalOf } from '../../domain/order.js';
import { DETAIL_FIELDS } from '../../domain/sale.js';

const HEADER = [
  ...['id', 'saleId', 'sku', 'title', 'buyerId', 'quantity', 'unitPrice', 'total', 'currency', 'status', 'reason'],
  ...['createdAt', 'expiresAt', 'confirmedAt', ...DETAIL_FIELDS, 'details'],
];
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

/** Holds one page of orders at a time. */
export async function* ordersAsCsv(
  pages: AsyncIterable<Order[]>,
  { timeZone = 'UTC', decimalMark }: QueryOf<'exportOrders'>,
): AsyncGenerator<string> {
  const format = {
    // Excel splits at semicolons wherever the decimal mark is a comma.
    delimiter: decimalMark === 'comma' ? ';' : ',',
    record_delimiter: 'windows',
    quoted_match: /[\t\r\n,;]/,
  };
  const amount = (text: string) => (decimalMark === 'comma' ? text.replace('.', ',') : text);
  // Without the byte order mark Excel reads the file in the system's own code page.
  yield `\uFEFF${stringify([HEADER], format)}`;

  for await (const orders of pages) {
    const times = new Map<number, string>();
    const time = (ms: number | null) => {
      if (ms === null) return '';
      const second = Math.floor(ms / 1000);
      if (!times.has(second))
        times.set(
          second,
          DateTime.fromSeconds(second, { zone: timeZone, locale: 'en' }).toFormat('yyyy-MM-dd HH:mm:ssZZ'),
        );
      return times.get(second);
    };
    const rows = orders.map((order) => [
      ...[order.id, order.saleId, order.sku, order.title, order.buyerId].map(textCell),
      ...[
        order.quantity,
        amount(toDecimal(order.unitPrice)),
        amount(toDecimal(totalOf(order))),
        order.unitPrice.currency,
      ],
      ...[order.status, order.reason, time(order.createdAt), time(order.expiresAt), time(order.confirmedAt)],
      ...[...DETAIL_FIELDS.map((field) => order.details?.[field]), order.details].map(textCell),
    ]);
    yield stringify(rows, format);
  }
}
