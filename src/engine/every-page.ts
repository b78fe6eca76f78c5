import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Page, PageQuery } from '../domain/page.js';

/** All of a list, with one page in memory at a time. */
export async function* everyPage<Item>(read: (page: PageQuery) => Promise<Page<Item>>): AsyncGenerator<Item[]> {
  for (let after: string | null | undefined; after !== null; ) {
    const page: Page<Item> = await read({ limit: 1000, after });
    after = page.next;
    yield page.items;
    // SQLite answers without yielding to the event loop, so let other requests run between pages.
    await nextTurn();
  }
}
