import { setImmediate as nextTurn } from 'node:timers/promises';
import { MAX_FOUND, type Order, type OrderStatus } from '../domain/order.js';
import type { Page } from '../domain/page.js';
import { tidyReference } from '../domain/payment.js';
import type { Parts } from './parts.js';

const ORDERS_A_READ = 2000;
const READS_A_CALL = 10;
/** Fewer digits are in too many phone numbers. */
const LEAST_DIGITS = 4;

/** Without width, accents, letter case or spaces. */
const fold = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, '');
const digitsOf = (text: string) => text.replace(/\D/g, '');

/** Whether a name, phone or email in an order's details is the one that is sought. */
function matcherOf(text: string): (details: Record<string, unknown>) => boolean {
  const sought = fold(text);
  const words = text.split(/\s+/).map(fold);
  const hasWords = (value: string) => sought !== '' && words.every((word) => value.includes(word));
  const isNumber = /^[\d+().-]+$/.test(sought);
  // Either of the two may have a country code or a leading zero that the other lacks.
  const digits = digitsOf(sought).replace(/^0+/, '');
  const isPhone = (phone: string) =>
    phone.includes(digits) || (phone.length >= 8 && digits.endsWith(phone.replace(/^0+/, '')));
  return ({ name, phone, email }) =>
    isNumber
      ? digits.length >= LEAST_DIGITS && isPhone(digitsOf(fold(String(phone ?? ''))))
      : [name, email].some((value) => typeof value === 'string' && hasWords(fold(value)));
}

export interface SearchQuery {
  text: string;
  saleId?: string | undefined;
  status?: OrderStatus | undefined;
  /** Whom the text stands for, if not for itself. */
  buyerId?: string | undefined;
  after?: string | undefined;
}

/** `next` is where the orders that were not looked at begin. */
export type Found = Page<Order> & { hasMore: boolean };

/**
 * Finds orders by whatever a buyer tells support. Details have no index, which would be one more copy to erase, so each
 * call reads those of a bounded number of orders.
 */
export class OrderSearch {
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: Pick<Parts, 'ledger'>) {}

  /** Newest first. One search runs at a time, in short steps. */
  find(query: SearchQuery): Promise<Found> {
    const found = this.#last.then(() => this.#find({ ...query, text: tidyReference(query.text) }));
    this.#last = found.catch(() => {});
    return found;
  }

  async #find(search: SearchQuery): Promise<Found> {
    const { text, saleId, status, buyerId = text, after } = search;
    const { finance, read, crowd } = this.parts.ledger;
    if (text === '') return { items: [], hasMore: false, next: null };
    const named = await crowd.order.ask(fold(text).toUpperCase());
    if (named && (saleId ?? named.saleId) === named.saleId)
      return { items: (status ?? named.status) === named.status ? [named] : [], hasMore: false, next: null };

    const query = { saleId, status, test: true, limit: MAX_FOUND + 1 };
    const exact = [
      ...(await finance.orders({ ...query, reference: text })).items,
      ...(await finance.orders({ ...query, buyerId })).items,
    ];
    const { items: ids, next } = await this.#byDetails(search);
    const all = new Map([
      ...exact.map((order) => [order.id, order] as const),
      ...(await read.orders.byClaim(ids.slice(0, MAX_FOUND + 1))),
    ]);
    // The first call has given these, however old they are.
    if (after !== undefined) for (const { id } of exact) all.delete(id);
    const items = [...all.values()].slice(0, MAX_FOUND).sort((a, b) => b.createdAt - a.createdAt);
    const hasMore = Math.max(all.size, ids.length) > MAX_FOUND;
    return { items, hasMore, next: hasMore ? null : next };
  }

  async #byDetails({ text, saleId, status, after: from }: SearchQuery): Promise<Page<string>> {
    const matches = matcherOf(text);
    const ids: string[] = [];
    let after = from;
    for (let reads = 1; ; reads++) {
      const { items, next } = await this.parts.ledger.read.orders.detailsNewestFirst(saleId, {
        limit: ORDERS_A_READ,
        after,
      });
      for (const order of items)
        if ((status ?? order.status) === order.status && matches(JSON.parse(order.details))) ids.push(order.id);
      if (next === null || reads === READS_A_CALL || ids.length > MAX_FOUND) return { items: ids, next };
      after = next;
      await nextTurn();
    }
  }
}
