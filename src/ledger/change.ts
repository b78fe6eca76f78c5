import { newId } from '../domain/ids.js';
import { type Actor, type Commit, count, isOrderEntry, type JournalEntry } from '../domain/journal.js';
import type { Sale } from '../domain/sale.js';
import type { Dialect } from './dialect.js';
import { type Db, type SaleRow, toSale } from './tables.js';

export interface Committed<Result> {
  result: Result;
  /** The sale as the transaction left it. */
  sale: Sale;
  /** Null when nothing was added to the journal. */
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
  ) {
    this.sale = toSale(row);
    this.#orderCount = row.order_count;
  }

  static async lock(dialect: Dialect, tx: Db, saleId: string): Promise<Change | undefined> {
    const row = await tx
      .selectFrom('doorbuster_sales')
      .selectAll()
      .select(dialect.now.as('now'))
      .where('id', '=', saleId)
      .modifyEnd(dialect.forUpdate)
      .executeTakeFirst();
    return row && new Change(dialect, tx, row, row.now);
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
    const commit = this.#entries.length > 0 ? await this.#writeJournal(actor) : null;
    if (commit || this.#orderCount !== this.row.order_count) {
      const { counts, head, terms } = this.sale;
      const edited = this.#entries.some((entry) => entry.type === 'sale.updated');
      await this.tx
        .updateTable('doorbuster_sales')
        .set({ ...counts, ...head, order_count: this.#orderCount, changed_at: this.now })
        .$if(edited, (update) => update.set({ terms: JSON.stringify(terms) }))
        .where('id', '=', this.sale.id)
        .execute();
    }
    return { result, sale: this.sale, commit };
  }

  async #writeJournal(actor: Actor): Promise<Commit> {
    const { sale, now: at } = this;
    const entries = this.#entries;
    const after = sale.head;
    sale.head = { seq: after.seq + entries.length, tag: newId(at).slice(-16) };
    await this.tx
      .insertInto('doorbuster_journal')
      .values({
        sale_id: sale.id,
        ...sale.head,
        after_seq: after.seq,
        after_tag: after.tag,
        at,
        actor,
        ...sale.counts,
        placed: entries.filter((entry) => isOrderEntry(entry) && entry.from === 'queued').length,
        place: 0,
        entries: JSON.stringify(entries),
      })
      .execute();
    return { after, head: sale.head, at, actor, entries, counts: sale.counts };
  }
}
