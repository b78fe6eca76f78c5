import { setImmediate as nextTurn } from 'node:timers/promises';
import { buyerUnitsMoved, type Commit, count, isOrderEntry } from '../../domain/journal.js';
import { isLive, liveUnitsOf } from '../../domain/order.js';
import { MAX_GRACE_SECONDS } from '../../domain/payment.js';
import { availableOf, type Counts, type Sale, START, sameHead } from '../../domain/sale.js';
import { Tally } from '../../domain/tally.js';
import { holdEndOf } from '../../domain/turn.js';
import type { Reads } from '../../ledger/reads.js';
import { checkBooks, checkReferences } from './recount-money.js';
import type { Report } from './report.js';

const OVERDUE_MS = 30_000;

function describe({ stock, held, sold }: Counts): string {
  return `stock ${stock}, held ${held}, sold ${sold}`;
}

/** Replays the journal, checking stock and limit at every entry. Returns each buyer's units at its end. */
export async function recountJournal(read: Reads, sale: Sale, report: Report): Promise<Tally> {
  const counts = { stock: 0, held: 0, sold: 0 };
  const units = new Tally();
  let head = START;
  let limit = 0;

  function replay(commit: Commit): void {
    if (!sameHead(commit.after, head) || commit.head.seq !== head.seq + commit.entries.length) {
      report(`The journal is broken between entries ${head.seq} and ${commit.head.seq}.`);
    }
    for (const [i, entry] of commit.entries.entries()) {
      const seq = commit.after.seq + i + 1;
      count(counts, entry);
      if (Math.min(availableOf(counts), counts.held, counts.sold) < 0) {
        report(`Entry ${seq} leaves the sale oversold: ${describe(counts)}.`);
      }
      if ('terms' in entry) limit = entry.terms.limitPerBuyer;
      if (!isOrderEntry(entry)) continue;
      const moved = buyerUnitsMoved(entry);
      if (units.add(entry.buyerId, moved) > limit && moved > 0) {
        report(`Entry ${seq} takes the buyer of order ${entry.orderId} over the limit of ${limit}.`);
      }
    }
    head = commit.head;
  }

  while (head.seq < sale.head.seq) {
    const commits = await read.commitsAfter(sale.id, head.seq);
    if (commits.length === 0) break;
    for (const commit of commits) replay(commit);
    await nextTurn();
  }
  if (!sameHead(head, sale.head)) report(`The journal ends at entry ${head.seq}, but the sale is at ${sale.head.seq}.`);
  if (describe(counts) !== describe(sale.counts)) {
    report(`The journal adds up to ${describe(counts)}, but the sale says ${describe(sale.counts)}.`);
  }
  return units;
}

/** Recounts the orders against the sale, their payments, and the journal's `units`, which it uses up. */
export async function recountOrders(read: Reads, sale: Sale, units: Tally, report: Report): Promise<void> {
  const now = await read.now();
  const counts = { stock: sale.counts.stock, held: 0, sold: 0 };
  // Open payments are closed in turn, and at the slowest pace each takes a second.
  const closingMs = (MAX_GRACE_SECONDS + sale.counts.held) * 1000;
  let after: string | null | undefined;
  while (after !== null) {
    const page = await read.orders.ofSale(sale.id, { limit: 1000, after });
    const payments = await read.paymentsOf(page.items.map(({ id }) => id));
    const paying = new Set(payments.filter(({ status }) => status === 'pending').map(({ orderId }) => orderId));
    checkBooks(page.items, payments, report);
    await checkReferences(read, payments, report);
    for (const order of page.items) {
      const { id, status, buyerId } = order;
      if (isLive(status)) {
        counts[status === 'held' ? 'held' : 'sold'] += liveUnitsOf(order);
        units.add(buyerId, -liveUnitsOf(order));
      }
      if (status === 'held' && holdEndOf(order, now) + (paying.has(id) ? closingMs : 0) < now - OVERDUE_MS) {
        report(`Order ${id} is still held long after its time. Check that a worker is running.`);
      }
    }
    after = page.next;
    await nextTurn();
  }
  if (describe(counts) !== describe(sale.counts)) {
    report(`The orders add up to ${describe(counts)}, but the sale says ${describe(sale.counts)}.`);
  }
  for (const buyerId of units.keys()) report(`The orders of buyer ${JSON.stringify(buyerId)} differ from the journal.`);
}
