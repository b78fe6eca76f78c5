import { type Command, madeWith } from '../domain/commands/command.js';
import {
  ChangeStock,
  DeleteSale,
  EditSale,
  EndSale,
  editedTerms,
  refuseDeleting,
  SetStock,
} from '../domain/commands/sales.js';
import { digestKey, newId } from '../domain/ids.js';
import { chunksOf, groupBy } from '../domain/page.js';
import { NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import {
  checkTerms,
  type NewSale,
  oldestFirst,
  refuseLateDraw,
  type Sale,
  type Terms,
  termsWithDefaults,
  USUAL_UNPAID_HOLDS,
  unlessDeleted,
} from '../domain/sale.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { Committed } from '../ledger/sales/locked-sale.js';
import type { Parts } from './parts.js';
import type { PaymentRules, PayTerms } from './payment-rules.js';

export type SaleDraft = Pick<Terms, 'title' | 'price'> &
  Partial<Terms> & { id?: string; stock: number; shards?: number };

const SALES_AT_ONCE = 200;

const affectsPaying = (edit: Partial<Terms>) =>
  edit.price !== undefined || edit.shipping !== undefined || edit.checkoutUrl === null;

/** What an operator does with sales. Everything here is read from the ledger, and so is exact. */
export class Sales {
  constructor(
    private readonly parts: Pick<Parts, 'ledger' | 'clock'>,
    private readonly commits: CommitQueue,
    private readonly afterCommit: (sales: Committed[]) => Map<string, Promise<void>>,
    private readonly paymentRules?: PaymentRules,
    private readonly keyName: string | null = null,
  ) {}

  /** The same, with this key named in the history. */
  by(keyName: string | null): Sales {
    return new Sales(this.parts, this.commits, this.afterCommit, this.paymentRules, keyName);
  }

  /** The sale that the draft would make. */
  plan({ id, stock, shards = 1, ...given }: SaleDraft): NewSale | Refusal {
    const now = this.parts.clock.now();
    const terms = termsWithDefaults({ maxUnpaidHolds: USUAL_UNPAID_HOLDS, ...given }, now);
    return (
      checkTerms(terms) ??
      refuseLateDraw(terms, now) ??
      this.paymentRules?.refusePrice(terms) ?? { id: id ?? newId(now).toLowerCase(), stock, shards, terms }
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
      (await this.refusePrices(sales.map(({ terms }) => terms))) ??
      (await this.#refuseMixing(sales.map(({ terms }) => terms))) ??
      (await this.parts.ledger.createSales(sales, key, this.keyName));
    if (created instanceof Refusal) return created;
    for (const some of chunksOf(created, 50)) await Promise.all(this.afterCommit(some).values());
    return created.map(({ sale }) => sale);
  }

  /** Those that exist, oldest first. */
  async getAll(ids: string[]): Promise<Sale[]> {
    return (await this.parts.ledger.read.sales(ids)).sort(oldestFirst);
  }

  async edit(id: string, edit: Partial<Terms>): Promise<Sale | Refusal> {
    const sales = affectsPaying(edit) || edit.groupId ? await this.getAll([id]) : [];
    return (await this.#refuseEdit(sales, edit)) ?? this.#run(new EditSale(id, edit));
  }

  /** Changes none if the edit cannot be for one of them. */
  async editAll(sales: Sale[], edit: Partial<Terms>): Promise<Sale[] | Refusal> {
    const now = this.parts.clock.now();
    for (const sale of sales) {
      const terms = editedTerms(sale, edit, now);
      if (terms instanceof Refusal)
        return new Refusal(terms.code, `Nothing was changed. Sale ${sale.id}: ${terms.detail}`);
    }
    return (await this.#refuseEdit(sales, edit)) ?? this.#runOnEach(sales, (id) => new EditSale(id, edit));
  }

  end(id: string): Promise<Sale | Refusal> {
    return this.#run(new EndSale(id, this.parts.clock.now()));
  }

  endAll(sales: Sale[]): Promise<Sale[] | Refusal> {
    const now = this.parts.clock.now();
    return this.#runOnEach(sales, (id) => new EndSale(id, now));
  }

  async delete(id: string): Promise<Refusal | undefined> {
    const { ledger } = this.parts;
    const sale = await this.get(id);
    const deleted =
      sale instanceof Refusal
        ? sale
        : ((await this.#refuseDeleting(sale)) ?? (await this.#run(new DeleteSale(id, sale.head))));
    if (deleted instanceof Refusal && deleted !== NO_SUCH_SALE) return deleted;
    // Also for a repeat, since the first call may have been cut off.
    await ledger.clearSale(id);
    if (deleted instanceof Refusal) return deleted;
    await ledger.scrub();
    return undefined;
  }

  changeStock(id: string, delta: number, note: string | null, idempotencyKey?: string): Promise<Sale | Refusal> {
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    return this.#run(new ChangeStock(id, { delta, note, key }));
  }

  /** Sets the stock to this number, which includes held and sold units. */
  setStock(id: string, stock: number): Promise<Sale | Refusal> {
    return this.#run(new SetStock(id, stock, 'Import'));
  }

  async get(id: string): Promise<Sale | Refusal> {
    return unlessDeleted(await this.parts.ledger.read.sale(id));
  }

  async #refuseEdit(sales: Sale[], edit: Partial<Terms>): Promise<Refusal | undefined> {
    const edited = sales.map(({ terms }) => ({ ...terms, ...edit }));
    return (
      (await this.refusePrices(affectsPaying(edit) ? edited : [])) ?? this.#refuseMixing(edit.groupId ? edited : [])
    );
  }

  /** A test order would use up a buyer's limit in the real sales. */
  async #refuseMixing(all: Terms[]): Promise<Refusal | undefined> {
    for (const [groupId, joining] of groupBy(all, (terms) => terms.groupId ?? '')) {
      if (groupId === '') continue;
      const kinds = [...joining.map(({ test }) => test), ...(await this.parts.ledger.read.testFlagsIn(groupId))];
      if (new Set(kinds).size > 1)
        return new Refusal('invalid_request', `Group ${groupId} cannot have both test sales and real ones.`);
    }
    return undefined;
  }

  async #refuseDeleting(sale: Sale): Promise<Refusal | undefined> {
    const refusal = refuseDeleting(sale);
    const owed = refusal || sale.terms.test ? undefined : await this.parts.ledger.outstandingIn(sale.id);
    return owed ? new Refusal('invalid_status', `This sale has ${owed}. Delete it once that is settled.`) : refusal;
  }

  /** The commands share batches. One that is refused, as after a colleague's edit, stops none of the others. */
  async #runOnEach(sales: Sale[], commandFor: (id: string) => Command<Sale>): Promise<Sale[] | Refusal> {
    const answers: (Sale | Refusal)[] = [];
    for (const some of chunksOf(sales, SALES_AT_ONCE))
      answers.push(...(await Promise.all(some.map(({ id }) => this.#run(commandFor(id))))));
    const changed = answers.filter((answer): answer is Sale => !(answer instanceof Refusal));
    const first = answers.findIndex((answer) => answer instanceof Refusal && answer !== NO_SUCH_SALE);
    if (first < 0) return changed;
    const { code, detail } = answers[first] as Refusal;
    return new Refusal(
      code,
      `${changed.length} of ${sales.length} sales were changed. Sale ${sales[first]?.id}: ${detail}`,
    );
  }

  async refusePrices(given: Terms[]): Promise<Refusal | undefined> {
    const all = given.flatMap((terms): PayTerms[] => [
      terms,
      ...terms.shipping.map(({ fee }) => ({
        ...terms,
        price: { ...terms.price, amount: terms.price.amount + fee.amount },
      })),
    ]);
    await this.paymentRules?.askAbout(all);
    return all.map((terms) => this.paymentRules?.refusePrice(terms)).find(Boolean);
  }

  #run(command: Command<Sale>): Promise<Sale | Refusal> {
    return this.commits.run(madeWith(this.keyName, command));
  }
}
