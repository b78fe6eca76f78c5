import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { JoinLine, LeaveLine } from '../../src/domain/commands/lines.js';
import { ChangeStock } from '../../src/domain/commands/sales.js';
import type { Order } from '../../src/domain/order.js';
import type { CommitQueue } from '../../src/ledger/commit/queue.js';
import type { Ledger } from '../../src/ledger/ledger.js';
import { openLedger } from '../../src/ledger/open.js';
import { onEachLedger } from '../support/backends.js';
import { times } from '../support/client.js';
import { AWKWARD_BUYERS, claimOf, granted, newSale } from '../support/fixtures.js';
import { recordClaims } from '../support/ledger.js';

onEachLedger((newAddress) => {
  let ledger: Ledger;
  let queue: CommitQueue;
  beforeAll(async () => {
    ledger = await openLedger(await newAddress());
    queue = ledger.openQueue();
  });
  afterAll(() => ledger.close());

  it('gives each of many buyers their own pages, also beside buyers with very many orders', async () => {
    const sales = times(2, () => newSale(100_000, { limitPerBuyer: 10_000 }));
    await granted(ledger.createSales(sales));
    const counts = new Map([...AWKWARD_BUYERS.map((id, i) => [id, i % 4] as const), ['ad', 900], ['whale', 400]]);
    const placed: Order[] = [];
    for (const { id } of sales) {
      placed.push(
        ...(await recordClaims(
          queue,
          id,
          [...counts].flatMap(([buyerId, count]) => times(count, () => claimOf(buyerId))),
        )),
      );
    }
    async function allOf(buyerId: string, saleId?: string): Promise<Order[]> {
      const orders: Order[] = [];
      for (let after: string | null | undefined; after !== null; ) {
        const page = await ledger.crowd.ownOrders.ask({ buyerId, saleId, after, limit: orders.length < 4 ? 2 : 500 });
        orders.push(...page.items);
        after = page.next;
      }
      return orders;
    }
    const buyerIds = [...counts.keys()];
    const own = buyerIds.map((buyerId) => placed.filter((order) => order.buyerId === buyerId));
    const saleId = sales[1]?.id;
    expect(await Promise.all(buyerIds.map((buyerId) => allOf(buyerId, saleId)))).toEqual(
      own.map((orders) => orders.filter((order) => order.saleId === saleId)),
    );
    expect(await Promise.all(buyerIds.map((buyerId) => allOf(buyerId)))).toEqual(
      own.map((orders) => orders.toSorted((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1))),
    );
  });

  it('counts the buyers ahead exactly, whoever joins, leaves and is served between two reads', async () => {
    const buyerIds = times(30, (i) => `b${i}`);
    const move = fc.noBias(
      fc.tuple(fc.constantFrom('join', 'join', 'join', 'leave', 'leave', 'serve'), fc.constantFrom(...buyerIds)),
    );
    const games = fc.array(fc.array(move, { minLength: 5, maxLength: 25 }), { minLength: 12, maxLength: 12 });
    const property = fc.asyncProperty(games, async (rounds) => {
      const sale = newSale(0, { waitlist: true, limitPerBuyer: 100 });
      const saleId = sale.id;
      await granted(ledger.createSales([sale]));
      for (const moves of rounds) {
        const writes = moves.map(([kind, buyerId]) => {
          if (kind === 'join') return queue.run(new JoinLine(saleId, { buyerId, quantity: 1 }));
          if (kind === 'leave') return queue.run(new LeaveLine(saleId, buyerId));
          return queue.run(new ChangeStock(saleId, { delta: buyerId < 'b2' ? 1 : -1, note: null, key: null }));
        });
        await Promise.all(writes);
        const { items } = await ledger.read.line.list(saleId, { limit: 1000, status: 'waiting' });
        const places = await Promise.all(
          buyerIds.map((buyerId) => ledger.crowd.places.ask({ saleIds: [saleId], buyerId })),
        );
        expect(places.map(([place]) => place?.position ?? 0)).toEqual(
          buyerIds.map((buyerId) => items.findIndex((place) => place.buyerId === buyerId) + 1),
        );
      }
    });
    await fc.assert(property, { seed: 20_270_102, numRuns: 10 });
  });
});
