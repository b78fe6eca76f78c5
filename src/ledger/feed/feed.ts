import { sql } from 'kysely';
import {
  type EventType,
  eventId,
  type FeedEvent,
  orderWhen,
  paymentWhen,
  readEventId,
  refundWhen,
} from '../../domain/event.js';
import { authorOf, type Commit, countsAfterEach, type JournalEntry, MAX_COMMIT_ENTRIES } from '../../domain/journal.js';
import type { Order } from '../../domain/order.js';
import type { Refund } from '../../domain/refund.js';
import type { Counts, Sale } from '../../domain/sale.js';
import type { Dialect } from '../dialects/dialect.js';
import { toOrder } from '../orders/order-rows.js';
import { toPayment } from '../payments/payment-rows.js';
import { fillInRefunds, toRefund } from '../payments/refund-rows.js';
import { toSale } from '../sales/sale-rows.js';
import type { Db, Tables } from '../tables.js';
import { toCommit } from './journal-rows.js';

const COMMITS_A_PASS = 500;
/** Events of test sales are left out, so even a small page reads this many commits, to get past a rehearsal quickly. */
const LEAST_COMMITS_READ = 100;

export interface FeedFilter {
  /** Null for all. */
  types?: EventType[] | null;
  /** Whether to include the events of test sales. */
  test?: boolean | undefined;
}

export interface FeedPage {
  events: FeedEvent[];
  /** The position through which no event was left out, and the id of the one there. */
  through: number;
  throughId: string | undefined;
}

interface Positioned {
  saleId: string;
  /** The id by which its events know a deleted sale whose id has been taken. */
  formerId: string | null;
  test: boolean;
  commit: Commit;
  entry: JournalEntry;
  counts: Counts;
  seq: number;
  position: number;
}

function withoutPosition(db: Db, limit: number) {
  return db
    .selectFrom('doorbuster_journal')
    .select(['sale_id', 'seq', 'tag', 'after_seq', 'at'])
    .where('place', '=', 0)
    .orderBy('sale_id')
    .orderBy('seq')
    .limit(limit)
    .execute();
}

/**
 * The journals of all sales in one order. A commit gets its position only after it is committed, and positions are given out
 * under one lock, so no event ever appears behind one that a reader has seen. Buying never waits for that lock.
 */
export class Feed {
  constructor(private readonly dialect: Dialect) {}

  /** Gives positions to what has been committed since the last time. True if more may be waiting. */
  async extend(): Promise<boolean> {
    const { db, forUpdate } = this.dialect;
    if ((await withoutPosition(db, 1)).length === 0) return false;
    return db.transaction().execute(async (tx) => {
      let { events } = await tx
        .selectFrom('doorbuster_identity')
        .select('events')
        .modifyEnd(forUpdate)
        .executeTakeFirstOrThrow();
      const commits = await withoutPosition(tx, COMMITS_A_PASS);
      // By time, but never against a sale's own order, should the clock have stepped back.
      for (const [i, commit] of commits.entries()) {
        const before = commits[i - 1];
        if (before?.sale_id === commit.sale_id) commit.at = Math.max(commit.at, before.at);
      }
      const positions = commits
        .sort((a, b) => a.at - b.at)
        .map(({ tag, seq, after_seq }) => {
          events += seq - after_seq;
          return { tag, place: events };
        });
      if (positions.length === 0) return false;
      await this.dialect.send(tx, [
        this.dialect.update('doorbuster_journal', 'tag', positions),
        tx.updateTable('doorbuster_identity').set({ events }).compile(),
      ]);
      return commits.length === COMMITS_A_PASS;
    });
  }

  async end(): Promise<number> {
    return (await this.dialect.db.selectFrom('doorbuster_identity').select('events').executeTakeFirstOrThrow()).events;
  }

  async positionOf(id: string): Promise<number | undefined> {
    const { tag, seq } = readEventId(id);
    const rows = await this.dialect.db
      .selectFrom('doorbuster_journal')
      .select(['seq', 'after_seq', 'place'])
      .where('tag', '=', tag)
      .execute();
    const row = rows.find((commit) => commit.place > 0 && commit.after_seq < seq && seq <= commit.seq);
    return row && row.place - (row.seq - seq);
  }

  /** The position of the first event that happened at this time or later. */
  async firstSince(time: number): Promise<number> {
    const { rows } = await sql<{ first: number | null }>`select min(place - seq + after_seq + 1) as first
      from doorbuster_journal where place > 0 and at >= ${time}`.execute(this.dialect.db);
    return Number(rows[0]?.first ?? Infinity);
  }

  /** Up to `limit` events. There may be none, and more after them. */
  async read(after: number, limit: number, { types, test }: FeedFilter = {}): Promise<FeedPage> {
    const ofSale = (column: string) => sql`(select s.${sql.ref(column)} from doorbuster_sales s where s.id = sale_id)`;
    // What happens to a deleted sale's orders after a new sale has taken its id must not pass for the new sale's.
    const formerId = sql<string | null>`(select s.former_id from doorbuster_sales s
      where s.id = sale_id and s.former_seq >= doorbuster_journal.seq)`;
    const rows = await this.dialect.db
      .selectFrom('doorbuster_journal')
      .selectAll()
      .select([ofSale('is_test').as('is_test'), formerId.as('former_id')])
      .where('place', '>', after)
      .where('place', '<', after + limit + MAX_COMMIT_ENTRIES)
      .orderBy('place')
      .limit(Math.max(limit, LEAST_COMMITS_READ))
      .execute();
    const wanted: Positioned[] = [];
    let last: { position: number; tag: string; seq: number } | undefined;
    for (const row of rows) {
      if (wanted.length === limit) break;
      const sale = { saleId: row.sale_id, formerId: row.former_id, test: row.is_test === 1 };
      if (sale.test && !test) {
        last = { position: row.place, tag: row.tag, seq: row.seq };
        continue;
      }
      const commit = toCommit(row);
      for (const [i, counts] of countsAfterEach(commit).entries()) {
        const [entry, seq] = [commit.entries[i] as JournalEntry, row.after_seq + i + 1];
        const position = row.place - (row.seq - seq);
        if (position <= after || wanted.length === limit) continue;
        last = { position, tag: row.tag, seq };
        if (!types || types.includes(entry.type)) wanted.push({ ...sale, commit, entry, counts, seq, position });
      }
    }
    const events = await this.#describe(wanted);
    return { events, through: last?.position ?? after, throughId: last && eventId(last.tag, last.seq) };
  }

  /** Leaves out those about the orders of a test sale that has been deleted. */
  async #describe(entries: Positioned[]): Promise<FeedEvent[]> {
    const idsOf = (idOf: (one: Positioned) => string | false) => [
      ...new Set(entries.flatMap((one) => idOf(one) || [])),
    ];
    const sales = await this.#rows(
      'doorbuster_sales',
      idsOf(({ entry, saleId }) => 'terms' in entry && saleId),
      toSale,
    );
    const payments = await this.#rows(
      'doorbuster_payments',
      idsOf(({ entry }) => 'paymentId' in entry && entry.paymentId),
      toPayment,
    );
    const orders = await this.#rows(
      'doorbuster_orders',
      idsOf(({ entry }) => 'orderId' in entry && entry.orderId),
      (row) => ({ ...toOrder(row), expiresAt: row.expires_at }),
    );

    await fillInRefunds(this.dialect, this.dialect.db, orders.values());
    const refunds = await this.#rows(
      'doorbuster_refunds',
      idsOf(({ entry }) => 'refundId' in entry && entry.refundId),
      toRefund,
    );

    function subjectOf({ saleId, entry, counts, seq, commit }: Positioned): FeedEvent['subject'] | undefined {
      if ('terms' in entry) {
        const sale = { ...(sales.get(saleId) as Sale), terms: entry.terms, counts };
        return 'delta' in entry ? { sale, change: { delta: entry.delta, note: entry.note } } : { sale };
      }
      if (!('orderId' in entry)) return { request: { buyerId: entry.buyerId, quantity: entry.quantity } };
      const word = entry.type.slice(entry.type.indexOf('.') + 1);
      if ('paymentId' in entry) {
        const payment = payments.get(entry.paymentId);
        return payment && { payment: paymentWhen(entry, payment) };
      }
      if ('refundId' in entry) {
        const refund = refunds.get(entry.refundId);
        return refund && { refund: refundWhen(word as Refund['status'], refund) };
      }
      const status =
        'status' in entry ? entry.status : word === 'partly_refunded' ? 'confirmed' : (word as Order['status']);
      const order = orders.get(entry.orderId);
      const then = order && entry.type === 'order.held' ? { ...order, shipping: null } : order;
      return then && { order: orderWhen(status, then, { seq, at: commit.at }) };
    }
    return entries.flatMap((one) => {
      const { saleId, formerId, test, commit, entry, seq, position } = one;
      const subject = subjectOf(one);
      if (!subject && test) return [];
      if (!subject) throw new Error(`What entry ${seq} of sale ${saleId} is about is missing`);
      const { at, head } = commit;
      const event = { id: eventId(head.tag, seq), position, seq, type: entry.type, saleId, at, test, subject };
      return Object.assign(event, authorOf(entry, commit), formerId && { saleId: formerId });
    });
  }

  async #rows<
    Name extends 'doorbuster_sales' | 'doorbuster_orders' | 'doorbuster_payments' | 'doorbuster_refunds',
    Item,
  >(table: Name, ids: string[], toItem: (row: Tables[Name]) => Item): Promise<Map<string, Item>> {
    if (ids.length === 0) return new Map();
    const { rows } = await sql<
      Tables[Name]
    >`select * from ${sql.table(table)} where ${this.dialect.oneOf('id', ids)}`.execute(this.dialect.db);
    return new Map(rows.map((row) => [row.id, toItem(row)]));
  }
}
