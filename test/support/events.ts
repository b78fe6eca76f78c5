import { expect } from 'vitest';
import type { Client, Json } from './client.js';
import { sleep } from './wait.js';

export async function wholeFeed(shop: Client): Promise<Json[]> {
  const events: Json[] = [];
  for (let after = '0'; ; ) {
    const { items, next } = (await shop.admin('GET', `/events?limit=1000&after=${after}`)).body;
    if (items.length === 0) return events;
    events.push(...items);
    after = next;
  }
}

/** Buyers who keep coming to these sales, and sometimes cancel, until the returned function is called. */
export function steadyCrowd(shop: Client, saleIds: string[], pauseMs: number): () => Promise<unknown> {
  let isOn = true;
  const crowds = saleIds.map(async (saleId) => {
    for (let i = 0; isOn; i++) {
      const { status, body } = await shop.buy(saleId, `buyer-${i}`);
      if (status === 201 && i % 3 === 0) await shop.cancel(body);
      await sleep(pauseMs);
    }
  });
  return () => {
    isOn = false;
    return Promise.all(crowds);
  };
}

export interface Received {
  id: string;
  saleId: string;
  seq: number;
  data: Json;
}

/** Once repeats are dropped, each sale's events are those of the feed, in its order. */
export function expectAllInOrder(received: Received[], feed: Received[]): void {
  const bySale = (events: Received[]) =>
    [...new Map(events.map(({ id, saleId, seq, data }) => [id, { id, saleId, seq, data }])).values()].sort((a, b) =>
      a.saleId.localeCompare(b.saleId),
    );
  const numbers = (events: Received[]) =>
    bySale(events)
      .map(({ seq }) => seq)
      .join();
  expect(numbers(received)).toBe(numbers(feed));
  expect(bySale(received)).toEqual(bySale(feed));
}

export const countIds = (events: Received[]) => new Set(events.map(({ id }) => id)).size;
