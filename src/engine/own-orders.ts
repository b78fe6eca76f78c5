import type { Command } from '../domain/commands/command.js';
import { SetDetails } from '../domain/commands/details.js';
import { Cancel } from '../domain/commands/orders.js';
import { timeOfId } from '../domain/ids.js';
import { type Claim, isErasure, type Order, queuedOrder } from '../domain/order.js';
import { groupBy, type Page, type PageQuery } from '../domain/page.js';
import { NO_SUCH_ORDER, Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import { type ShardRef, shardName } from '../gate/gate.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import { Lookup } from '../runtime/lookup.js';
import type { Waiters } from './buying/waiters.js';
import { type Parts, shardFor } from './parts.js';
import type { WriteRate } from './write-rate.js';

/** A buyer who acts on an order that is still queued is usually a few milliseconds early. */
const QUEUED_WAIT_MS = 2000;
const STILL_QUEUED = new Refusal('invalid_status', 'This order is still queued. Try again in a moment.');

/** What buyers do with their own orders. Another buyer's is not found. */
export class OwnOrders {
  readonly #pending: Lookup<{ shard: ShardRef; buyerId: string }, Claim[]>;

  constructor(
    private readonly parts: Pick<Parts, 'ledger' | 'gate'>,
    private readonly commits: CommitQueue,
    private readonly waiters: Waiters,
    private readonly rate: WriteRate,
  ) {
    this.#pending = new Lookup(async (questions) => {
      const buyerIds = questions.map(({ buyerId }) => buyerId);
      const claims = await parts.gate.pendingOf(questions[0].shard, [...new Set(buyerIds)]);
      const byBuyer = groupBy(claims, ({ buyerId }) => buyerId);
      return buyerIds.map((buyerId) => byBuyer.get(buyerId) ?? []);
    });
  }

  /** Also while it is queued. */
  async get(sale: Sale, buyerId: string, id: string, waitMs: number): Promise<Order | Refusal> {
    const own = (order: Order) => (order.buyerId === buyerId && order.saleId === sale.id ? order : NO_SUCH_ORDER);
    const read = () => this.parts.ledger.crowd.order.ask(id).catch((error: Error) => error);
    const first = await read();
    if (first && !(first instanceof Error)) return own(first);

    const pending = await this.#pendingOf(sale, buyerId);
    const claim = pending instanceof Error ? undefined : pending.find((other) => other.id === id);
    if (claim) {
      const decided = await new Promise<Order | undefined>((done) => this.waiters.wait(id, waitMs, done));
      return decided ?? queuedOrder(sale, claim, timeOfId(id));
    }
    // A claim leaves the gate only after it is in the ledger, so a look there after the gate cannot miss it.
    const recorded = first ?? (await read());
    // The ledger or the gate may be down. Answer "not found" only if both have said so.
    if (recorded instanceof Error) throw recorded;
    if (recorded) return own(recorded);
    if (pending instanceof Error) throw pending;
    return NO_SUCH_ORDER;
  }

  /** Queued orders are the newest, so they end the last page. */
  async listIn(sale: Sale, buyerId: string, { limit, after }: PageQuery): Promise<Page<Order>> {
    const { crowd } = this.parts.ledger;
    const found = await this.#pendingOf(sale, buyerId);
    const pending = found instanceof Error ? [] : found;
    const recorded = pending.length > 0 ? await Promise.all(pending.map(({ id }) => crowd.order.ask(id))) : [];
    const page = await crowd.ownOrders.ask({ buyerId, saleId: sale.id, limit, after }, 'in a sale');
    if (page.next !== null || pending.length === 0) return page;
    const listed = new Set(page.items.map(({ id }) => id));
    const queued = pending.filter(({ id }, i) => !recorded[i] && !listed.has(id));
    return {
      items: [...page.items, ...queued.map((claim) => queuedOrder(sale, claim, timeOfId(claim.id)))],
      next: null,
    };
  }

  /** The recorded ones, over all sales. */
  list(buyerId: string, { limit, after }: PageQuery): Promise<Page<Order>> {
    return this.parts.ledger.crowd.ownOrders.ask({ buyerId, limit, after });
  }

  async setDetails(
    sale: Sale,
    buyerId: string,
    id: string,
    { details, shipping }: { details: Order['details']; shipping?: string },
  ): Promise<Order | Refusal> {
    const result = await this.#write(
      sale,
      buyerId,
      id,
      new SetDetails({ id, saleId: sale.id, buyerId }, details, shipping),
    );
    if (isErasure(details) && shipping === undefined && !(result instanceof Refusal)) await this.parts.ledger.scrub();
    return result;
  }

  async cancel(sale: Sale, buyerId: string, id: string): Promise<Order | Refusal> {
    const cancelled = await this.#write(sale, buyerId, id, new Cancel({ id, saleId: sale.id, buyerId }, 'buyer'));
    return cancelled instanceof Refusal ? cancelled : cancelled.order;
  }

  /** The order for which the buyer asks a way to pay. Asking counts as a write. */
  async getToPay(sale: Sale, buyerId: string, id: string): Promise<Order | Refusal> {
    return (await this.rate.refuse(sale.id, buyerId)) ?? this.get(sale, buyerId, id, QUEUED_WAIT_MS);
  }

  async #write<Result>(sale: Sale, buyerId: string, id: string, command: Command<Result>): Promise<Result | Refusal> {
    const result = (await this.rate.refuse(sale.id, buyerId)) ?? (await this.commits.run(command));
    if (result !== NO_SUCH_ORDER) return result;
    const order = await this.get(sale, buyerId, id, QUEUED_WAIT_MS);
    if (order instanceof Refusal) return order;
    return order.status === 'queued' ? STILL_QUEUED : this.commits.run(command);
  }

  /**
   * Returns the gate's error in place of throwing it, because recorded orders can still be read while the gate is
   * down.
   */
  #pendingOf(sale: Sale, buyerId: string): Promise<Claim[] | Error> {
    const shard = shardFor(sale, buyerId);
    return this.#pending.ask({ shard, buyerId }, shardName(shard)).catch((error: Error) => error);
  }
}
