import type { OrderStatus, ShopOrder } from '../contract/types.js';
import { MAX_FOUND } from '../domain/order.js';
import type { CallOptions, Client } from './client.js';

export interface SearchProgress {
  /** All that were found so far, newest first. */
  items: ShopOrder[];
  /** Over 100 match, and the search has stopped. */
  hasMore: boolean;
  isDone: boolean;
}

/** Follows `searchOrders` from the newest orders to the oldest, and tells after each call what it has. */
export async function* searchAllOrders(
  client: Pick<Client, 'searchOrders'>,
  query: { text: string; saleId?: string | undefined; status?: OrderStatus | undefined },
  options?: CallOptions,
): AsyncGenerator<SearchProgress> {
  const found: ShopOrder[] = [];
  for (let after: string | undefined; ; ) {
    const { items, hasMore, next } = await client.searchOrders({ ...query, after }, options);
    found.push(...items);
    const isFull = hasMore || found.length > MAX_FOUND;
    const newestFirst = found.slice(0, MAX_FOUND).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
    yield { items: newestFirst, hasMore: isFull, isDone: isFull || next === null };
    if (isFull || next === null) return;
    after = next;
  }
}
