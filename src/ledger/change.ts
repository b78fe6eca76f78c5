import { type RawBuilder, sql } from 'kysely';
import type { Group } from '../domain/group.js';
import { newId } from '../domain/ids.js';
import {
  type Actor,
  type Commit,
  count,
  isOrderEntry,
  type JournalEntry,
  MAX_COMMIT_ENTRIES,
} from '../domain/journal.js';
import { chunksOf } from '../domain/page.js';
import type { Counts, Sale } from '../domain/sale.js';
import type { Dialect } from './dialects/dialect.js';
import { writeEntries } from './journal-text.js';
import { type Db, type SaleRow, toSale } from './tables.js';

export interface Committed<Result> {
  result: Result;
  /** The sale as the transaction left it. */
  sale: Sale;
  /** All that was added to the journal, or null if that was nothing. */
  commit: Commit | null;
}

/** A transaction that holds a sale's row. The sale's counts move only by appending to its journal. */
export class Change {
  readonly sale: Sale;
  readonly #entries: JournalEntry[] = [];
  #orderCount: number;

  constructor(
    readonly dialect: Dialect,
    readonly tx: Db,
    private readonly row: SaleRow,
    /** The database's clock. */
    readonly now: number,
    /** Locked too, if the sale is in one. */
    readonly group?: Group,
  ) {
    this.sale = toSale(row);
    this.#orderCount = row.order_count;
  }

  /** `firstRead` runs as soon as the lock is held, with no round trip of its own. */
  static async lock(dialect: Dialect, tx: Db, saleId: string, group?: Group, firstRead?: RawBuilder<unknown>) {
    const lock = sql`select *, ${dialect.now} as now from doorbuster_sales where id = ${saleId} ${dialect.forUpdate}`;
    const queries = (firstRead ? [lock, firstRead] : [lock]).map((query) => query.compile(tx));
    const [sales, firstRows] = await dialect.readEach(tx, queries);
    const row = sales?.[0] as (SaleRow & { now: number }) | undefined;
    return row && { change: new Change(dialect, tx, row, row.now, group), firstRows };
  }

  append(entry: JournalEntry): void {
    this.#entries.push(entry);
    count(this.sale.counts, entry);
    if ('terms' in entry) this.sale.terms = entry.terms;
  }

  nextOrderNumber(): number {
    return ++this.#orderCount;
  }

  async save<Result>(actor: Actor, result: Result): Promise<Committed<Result>> {
    const { sale, row, now } = this;
    const commit = this.#entries.length > 0 ? await this.#writeJournal(actor) : null;
    const line = JSON.stringify(sale.line);
    if (commit || this.#orderCount !== row.order_count || line !== row.line) {
      const { counts, head, terms } = sale;
      await this.tx
        .updateTable('doorbuster_sales')
        .set({
          ...{ ...counts, ...head, order_count: this.#orderCount, changed_at: now },
          ...(this.#entries.some((entry) => entry.type === 'sale.updated') && { terms: JSON.stringify(terms) }),
          ...(terms.groupId !== row.group_id && { group_id: terms.groupId, grouped_at: now }),
          ...(line !== row.line && { line }),
        })
        .where('id', '=', sale.id)
        .execute();
    }
    return { result, sale, commit };
  }

  async #writeJournal(actor: Actor): Promise<Commit> {
    const { sale, row, now: at } = this;
    const first = sale.head;
    const counts: Counts = { stock: row.stock, held: row.held, sold: row.sold };
    for (const entries of chunksOf(this.#entries, MAX_COMMIT_ENTRIES)) {
      const after = sale.head;
      sale.head = { seq: after.seq + entries.length, tag: newId(at).slice(-16) };
      for (const entry of entries) count(counts, entry);
      await this.tx
        .insertInto('doorbuster_journal')
        .values({
          ...{ sale_id: sale.id, ...sale.head, after_seq: after.seq, after_tag: after.tag, at, actor, ...counts },
          placed: entries.filter((entry) => isOrderEntry(entry) && entry.from === 'queued').length,
          place: 0,
          entries: writeEntries(entries),
        })
        .execute();
    }
    return { after: first, head: sale.head, at, actor, entries: this.#entries, counts: sale.counts };
  }
}
