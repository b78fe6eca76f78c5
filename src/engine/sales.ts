import { ChangeStock, EditSale } from '../domain/commands/sales.js';
import { digestKey, newId } from '../domain/ids.js';
import { type Actor, type Commit, countsAfterEach } from '../domain/journal.js';
import type { Money } from '../domain/money.js';
import { chunksOf, type Page, type PageQuery } from '../domain/page.js';
import { NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import {
  type Counts,
  checkTerms,
  type NewSale,
  oldestFirst,
  refuseLateDraw,
  type Sale,
  type Terms,
  termsWithDefaults,
} from '../domain/sale.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { Committed } from '../ledger/sales/locked-sale.js';
import type { Parts } from './parts.js';
import type { PaymentRules } from './payment-rules.js';

export type SaleDraft = Pick<Terms, 'title' | 'price'> &
  Partial<Terms> & { id?: string; stock: number; shards?: number };

export type NumberedEntry = Commit['entries'][number] & Pick<Commit, 'at' | 'actor'> & { seq: number; counts: Counts };

function numbered(commit: Commit): NumberedEntry[] {
  const { entries, at, actor, after } = commit;
  const counts = countsAfterEach(commit);
  return entries.map((entry, i) => ({
    ...entry,
    seq: after.seq + i + 1,
    at,
    actor: ('actor' in entry && entry.actor) || actor,
    counts: counts[i] as Counts,
  }));
}

/** What an operator does with sales. Everything here is read from the ledger, and so is exact. */
export class Sales {
  constructor(
    private readonly parts: Pick<Parts, 'ledger' | 'clock'>,
    private readonly commits: CommitQueue,
    private readonly afterCommit: (sales: Committed[]) => Map<string, Promise<void>>,
    private readonly paymentRules?: PaymentRules,
  ) {}

  /** The sale that the draft would make. */
  plan({ id, stock, shards = 1, ...given }: SaleDraft): NewSale | Refusal {
    const now = this.parts.clock.now();
    const terms = termsWithDefaults(given, now);
    return (
      checkTerms(terms) ??
      refuseLateDraw(terms, now) ??
      this.paymentRules?.refusePrice(terms.price) ?? { id: id ?? newId(now).toLowerCase(), stock, shards, terms }
    );
  }

  async create(draft: SaleDraft, key?: string): Promise<Sale | Refusal> {
    const sale = this.plan(draft);
    const created = sale instanceof Refusal ? sale : await this.createAll([sale], key);
    return created instanceof Refusal ? created : (created[0] as Sale);
  }

  /** All or none. */
  async createAll(sales: NewSale[], key?: string): Promise<Sale[] | Refusal> {
    const created =
      (await this.#refusePrices(sales.map(({ terms }) => terms.price))) ??
      (await this.parts.ledger.createSales(sales, key));
    if (created instanceof Refusal) return created;
    for (const some of chunksOf(created, 50)) await Promise.all(this.afterCommit(some).values());
    return created.map(({ sale }) => sale);
  }

  /** Those that exist, oldest first. */
  async getAll(ids: string[]): Promise<Sale[]> {
    return (await this.parts.ledger.read.sales(ids)).sort(oldestFirst);
  }

  async edit(id: string, edit: Partial<Terms>): Promise<Sale | Refusal> {
    return (edit.price && (await this.#refusePrices([edit.price]))) ?? this.commits.run(new EditSale(id, edit));
  }

  changeStock(id: string, delta: number, note: string | null, idempotencyKey?: string): Promise<Sale | Refusal> {
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    return this.commits.run(new ChangeStock(id, { delta, note, key }));
  }

  async get(id: string): Promise<Sale | Refusal> {
    return (await this.parts.ledger.read.sale(id)) ?? NO_SUCH_SALE;
  }

  list(query: PageQuery): Promise<Page<Sale>> {
    return this.parts.ledger.read.listSales(query);
  }

  /** The cursor is an entry's number. */
  async journal(
    id: string,
    { limit, after, actor }: PageQuery & { actor?: Actor },
  ): Promise<Page<NumberedEntry> | Refusal> {
    const { read } = this.parts.ledger;
    const head = await read.head(id);
    if (!head) return NO_SUCH_SALE;
    const from = Number(after ?? 0);
    const commits = await (actor ? read.commitsBy(id, actor, from, limit + 1) : read.commitsAfter(id, from));
    const found = commits.flatMap(numbered).filter(({ seq }) => seq > from);
    const items = found.slice(0, limit);
    const last = items.at(-1)?.seq ?? head.seq;
    return { items, next: (actor ? found.length > limit : last < head.seq) ? String(last) : null };
  }

  /** If the least price in a currency is enough, the provider need not be asked about the others. */
  async #refusePrices(prices: Money[]): Promise<Refusal | undefined> {
    const least = new Map<string, Money>();
    for (const price of prices.toSorted((a, b) => b.amount - a.amount))
      if (price.amount > 0) least.set(price.currency, price);
    for (const price of least.values()) await this.paymentRules?.askAbout(price);
    return prices.map((price) => this.paymentRules?.refusePrice(price)).find(Boolean);
  }
}
