import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Command, madeWith } from '../domain/commands/command.js';
import { EraseDetails } from '../domain/commands/details.js';
import { Cancel } from '../domain/commands/orders.js';
import { MAIL_ID } from '../domain/destination.js';
import { CONTACT_LAG_MS, MAIL_LIFE_MS } from '../domain/email.js';
import type { OrderRef } from '../domain/order.js';
import { Refusal } from '../domain/refusal.js';
import { type Sale, stateOf, unlessDeleted } from '../domain/sale.js';
import { DAY_MS } from '../domain/time.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import { everyPage } from './every-page.js';
import type { Lines } from './lines.js';
import type { Parts } from './parts.js';

export const ERASURE_PAUSE_MS = 5000;

const IN_USE = new Refusal(
  'invalid_status',
  'Buyers may still be paying. End the sale and wait for its last hold, or erase one buyer.',
);

type Erased = { orders: number } | Refusal;

/** Ends personal data: the details in orders, and the addresses for mail. Orders and money stay, under the buyer's id. */
export class Erasure {
  /** For each sale whose time has come, its journal number when it was last found clean. */
  readonly #cleanAt = new Map<string, number>();
  /** For each sale that waits for its mail, a position in the feed that is past its events up to `seq`. */
  readonly #feedEnds = new Map<string, { seq: number; position: number }>();

  constructor(
    private readonly parts: Pick<Parts, 'ledger' | 'catalog' | 'clock'>,
    private readonly commits: CommitQueue,
    private readonly lines: Lines,
  ) {}

  /** They lose their places and holds first, since they could not be told of a turn, nor be sent what they paid for. */
  async ofBuyer(buyerId: string, keyName: string | null): Promise<Erased> {
    const { finance } = this.parts.ledger;
    const pages = () => everyPage((page) => finance.orders({ buyerId, test: true, ...page }));
    await sleep(CONTACT_LAG_MS);
    await this.lines.removeEverywhere([buyerId], keyName);
    for await (const page of pages()) {
      for (const { id, saleId } of page.filter(({ status }) => status === 'held'))
        await this.commits.run(madeWith(keyName, new Cancel({ id, saleId }, 'admin')));
    }
    return this.#erase(pages(), 'buyer_id', buyerId, (ref) => madeWith(keyName, new EraseDetails(ref, 'admin')));
  }

  async ofSale(saleId: string, keyName: string | null): Promise<Erased> {
    const sale = unlessDeleted(await this.parts.ledger.read.sale(saleId));
    if (sale instanceof Refusal) return sale;
    if (stateOf(sale, this.parts.clock.now()) !== 'ended' || sale.counts.held > 0) return IN_USE;
    await sleep(CONTACT_LAG_MS);
    return this.#eraseSale(saleId, (ref) => madeWith(keyName, new EraseDetails(ref, 'admin')));
  }

  /** Erases the sales whose `eraseAfterDays` have passed, and again whenever one of them has changed. */
  async pass(): Promise<void> {
    const { ledger, catalog } = this.parts;
    for (const { sale } of catalog.lists.all) {
      if (!this.#isDue(sale) || this.#cleanAt.get(sale.uid) === sale.head.seq) continue;
      const { id, uid, head } = sale;
      const name = `erased ${uid}`;
      if ((await ledger.settings.get(name)) !== head.seq) {
        if (await this.#awaitsMail(sale)) continue;
        const erased = await this.#eraseSale(id, (ref) => new EraseDetails(ref, 'system'));
        if (erased instanceof Refusal) continue;
        await ledger.settings.change(name, () => head.seq);
      }
      this.#feedEnds.delete(uid);
      this.#cleanAt.set(uid, head.seq);
    }
  }

  /** A buyer who is still paying keeps their details. Deleting a sale ends it, and does not stop this. */
  #isDue({ terms: { endsAt, eraseAfterDays }, counts }: Sale, lateMs = 0): boolean {
    if (endsAt === null || eraseAfterDays === null) return false;
    return counts.held === 0 && endsAt + eraseAfterDays * DAY_MS + lateMs <= this.parts.clock.now();
  }

  async #awaitsMail(sale: Sale): Promise<boolean> {
    const { destinations, feed, outbox } = this.parts.ledger;
    const mail = await destinations.get(MAIL_ID);
    if (!mail || this.#isDue(sale, MAIL_LIFE_MS)) return false;
    let end = this.#feedEnds.get(sale.uid);
    if (end?.seq !== sale.head.seq) {
      while (await feed.extend());
      end = { seq: sale.head.seq, position: await feed.end() };
      this.#feedEnds.set(sale.uid, end);
    }
    return mail.position < end.position || outbox.hasAnyFor(sale.id);
  }

  #eraseSale(saleId: string, commandFor: (ref: OrderRef) => Command<boolean>): Promise<Erased> {
    const { orders } = this.parts.ledger.read;
    const pages = everyPage(async (page) => {
      const { items, next } = await orders.detailsNewestFirst(saleId, page);
      return { items: items.map((row) => ({ ...row, saleId })), next };
    });
    return this.#erase(pages, 'sale_id', saleId, commandFor);
  }

  async #erase(
    pages: AsyncIterable<(OrderRef & { details: unknown })[]>,
    column: 'sale_id' | 'buyer_id',
    value: string,
    commandFor: (ref: OrderRef) => Command<boolean>,
  ): Promise<Erased> {
    const { ledger } = this.parts;
    let orders = 0;
    for await (const page of pages) {
      const withDetails = page.filter(({ details }) => details !== null);
      const answers = await Promise.all(
        withDetails.map(({ id, saleId }) => this.commits.run(commandFor({ id, saleId }))),
      );
      const refusal = answers.find((answer) => answer instanceof Refusal);
      if (refusal) return refusal;
      orders += answers.filter(Boolean).length;
      if (column === 'buyer_id') await ledger.contacts.eraseOfOrders(page);
      await nextTurn();
    }
    while (await ledger.contacts.eraseSome(column, value)) await nextTurn();
    await ledger.scrub();
    return { orders };
  }
}
