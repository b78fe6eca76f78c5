import { digestKey, newId } from '../domain/ids.js';
import type { Commit } from '../domain/journal.js';
import type { Money } from '../domain/money.js';
import type { Page, PageQuery } from '../domain/page.js';
import { Refusal } from '../domain/refusal.js';
import { checkTerms, type Sale, type Terms, termsWithDefaults } from '../domain/sale.js';
import type { Written } from '../ledger/ledger.js';
import type { Follower } from './follower.js';
import type { Parts } from './parts.js';

export type SaleDraft = Pick<Terms, 'title' | 'price'> &
  Partial<Terms> & { id?: string; stock: number; shards?: number };

export type NumberedEntry = Commit['entries'][number] & Pick<Commit, 'at' | 'actor'> & { seq: number };

export type RefusePrice = (price: Money) => Refusal | undefined;

export const NO_SUCH_SALE = new Refusal('not_found', 'There is no such sale.');

/** What an operator does with sales. Everything here is read from the ledger, and so is exact. */
export class Sales {
  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
    private readonly refusePrice?: RefusePrice,
  ) {}

  async create({ id, stock, shards = 1, ...given }: SaleDraft): Promise<Sale | Refusal> {
    const now = this.parts.clock.now();
    const terms = termsWithDefaults(given, now);
    const sale = { id: id ?? newId(now).toLowerCase(), stock, shards, terms };
    return checkTerms(terms) ?? this.refusePrice?.(terms.price) ?? this.#saleAfter(this.parts.ledger.createSale(sale));
  }

  async edit(id: string, edit: Partial<Terms>): Promise<Sale | Refusal> {
    return (edit.price && this.refusePrice?.(edit.price)) ?? this.#saleAfter(this.parts.ledger.editSale(id, edit));
  }

  changeStock(id: string, delta: number, note: string | null, idempotencyKey?: string): Promise<Sale | Refusal> {
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    return this.#saleAfter(this.parts.ledger.changeStock(id, { delta, note, key }));
  }

  async get(id: string): Promise<Sale | Refusal> {
    return (await this.parts.ledger.read.sale(id)) ?? NO_SUCH_SALE;
  }

  list(query: PageQuery): Promise<Page<Sale>> {
    return this.parts.ledger.read.listSales(query);
  }

  /** The cursor is an entry's number. */
  async journal(id: string, { limit, after }: PageQuery): Promise<Page<NumberedEntry> | Refusal> {
    const head = await this.parts.ledger.read.head(id);
    if (!head) return NO_SUCH_SALE;
    const from = Number(after ?? 0);
    const commits = await this.parts.ledger.read.commitsAfter(id, from);
    const items = commits
      .flatMap(({ entries, at, actor, after: { seq } }) =>
        entries.map((entry, i) => ({ ...entry, seq: seq + i + 1, at, actor })),
      )
      .filter(({ seq }) => seq > from)
      .slice(0, limit);
    const last = items.at(-1)?.seq ?? head.seq;
    return { items, next: last < head.seq ? String(last) : null };
  }

  async #saleAfter(write: Written<undefined>): Promise<Sale | Refusal> {
    const committed = await this.follower.after(write);
    return committed instanceof Refusal ? committed : committed.sale;
  }
}
