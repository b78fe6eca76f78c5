import { setImmediate as nextTurn } from 'node:timers/promises';
import { buyerUnitsMoved, type Commit, count, isOrderEntry } from '../../domain/journal.js';
import { sameMoney } from '../../domain/money.js';
import { isLive, type Order, totalOf } from '../../domain/order.js';
import { isStuck, MAX_GRACE_SECONDS, type Payment } from '../../domain/payment.js';
import { availableOf, type Counts, type Sale, START, sameHead } from '../../domain/sale.js';
import { Tally } from '../../domain/tally.js';
import type { Reads } from '../../ledger/reads.js';

const OVERDUE_MS = 30_000;
const MAX_STUCK_REPORTED = 100;

export type Report = (problem: string) => void;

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
  let after: string | null | undefined;
  while (after !== null) {
    const page = await read.orders.ofSale(sale.id, { limit: 1000, after });
    const payments = await read.paymentsOf(page.items.map(({ id }) => id));
    const paying = new Set(payments.filter(({ status }) => status === 'pending').map(({ orderId }) => orderId));
    checkPayments(page.items, payments, report);
    for (const { id, status, quantity, buyerId, expiresAt } of page.items) {
      if (isLive(status)) {
        counts[status === 'held' ? 'held' : 'sold'] += quantity;
        units.add(buyerId, -quantity);
      }
      if (status === 'held' && (expiresAt ?? 0) + (paying.has(id) ? MAX_GRACE_SECONDS * 1000 : 0) < now - OVERDUE_MS) {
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

export async function checkRefunds(read: Reads, saleId: string, report: Report): Promise<void> {
  const now = await read.now();
  for (const payment of await read.refundsDueIn(saleId, MAX_STUCK_REPORTED)) {
    if (!isStuck(payment, now)) continue;
    const cause =
      payment.error ??
      (payment.managed
        ? `${payment.provider} has not finished it`
        : 'the shop took this money, and has to pay it back');
    report(`The refund of payment ${payment.id} is stuck: ${cause}. Once it is paid back by hand, mark it refunded.`);
  }
}

function checkPayments(orders: Order[], payments: Payment[], report: Report): void {
  const applied = new Map<string, Payment[]>();
  for (const payment of payments.filter(({ status }) => status === 'applied')) {
    applied.set(payment.orderId, [...(applied.get(payment.orderId) ?? []), payment]);
  }
  for (const order of orders) {
    const kept = applied.get(order.id) ?? [];
    const due = order.status === 'confirmed' && order.unitPrice.amount > 0 ? 1 : 0;
    if (kept.length !== due || kept.some(({ amount }) => !sameMoney(amount, totalOf(order)))) {
      report(`Order ${order.id} is ${order.status}, which its ${kept.length} applied payments do not match.`);
    }
  }
}
