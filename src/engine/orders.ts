import { setImmediate as nextTurn } from 'node:timers/promises';
import { timeOfId } from '../domain/ids.js';
import { type Claim, type Order, type OrderStatus, queuedOrder } from '../domain/order.js';
import type { Page, PageQuery } from '../domain/page.js';
import type { Payment, PaymentStatus, Receipt } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import type { OrderQuery } from '../ledger/reads.js';
import type { Waiters } from './buying/waiters.js';
import { type Parts, shardFor } from './parts.js';
import { NO_SUCH_SALE } from './sales.js';
import type { Follower } from './sync/follower.js';

const NO_SUCH_ORDER = new Refusal('not_found', 'There is no such order.');
const STILL_QUEUED = new Refusal('invalid_status', 'This order is still queued. Try again in a moment.');

/** Finding orders, and what buyers and operators do with them. */
export class Orders {
  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
    private readonly waiters: Waiters,
  ) {}

  async get(id: string): Promise<Order | Refusal> {
    return (await this.parts.ledger.read.order(id)) ?? NO_SUCH_ORDER;
  }

  /** A buyer's own order, also while it is queued. Another buyer's is not found. */
  async getOwn(sale: Sale, buyerId: string, id: string, waitMs: number): Promise<Order | Refusal> {
    // The gate first: a claim leaves it only after it is in the ledger, so in this order it cannot be missed.
    const pending = await this.#pendingOf(sale, buyerId);
    const recorded = await this.parts.ledger.forCrowd((read) => read.order(id)).catch((error: Error) => error);
    if (recorded && !(recorded instanceof Error)) {
      return recorded.buyerId === buyerId && recorded.saleId === sale.id ? recorded : NO_SUCH_ORDER;
    }
    // Either side may be away. "Not found" needs the word of both.
    if (pending instanceof Error) throw pending;
    const claim = pending.find((other) => other.id === id);
    if (!claim && recorded) throw recorded;
    if (!claim) return NO_SUCH_ORDER;
    const decided = await new Promise<Order | undefined>((done) => this.waiters.wait(id, waitMs, done));
    return decided ?? queuedOrder(sale, claim, timeOfId(id));
  }

  /** Queued orders are the newest, so they end the last page. */
  async listOwn(sale: Sale, buyerId: string, query: PageQuery): Promise<Page<Order>> {
    const found = await this.#pendingOf(sale, buyerId);
    const pending = found instanceof Error ? [] : found;
    const { recorded, page } = await this.parts.ledger.forCrowd(async (read) => ({
      recorded: await read.ordersByClaim(pending.map(({ id }) => id)),
      page: await read.listOrders(sale.id, { ...query, buyerId }),
    }));
    if (page.next !== null) return page;
    const listed = new Set(page.items.map(({ id }) => id));
    const queued = pending.filter(({ id }) => !recorded.has(id) && !listed.has(id));
    return {
      items: [...page.items, ...queued.map((claim) => queuedOrder(sale, claim, timeOfId(claim.id)))],
      next: null,
    };
  }

  listOfBuyer(buyerId: string, query: PageQuery): Promise<Page<Order>> {
    return this.parts.ledger.forCrowd((read) => read.listBuyerOrders(buyerId, query));
  }

  async listOfSale(saleId: string, query: OrderQuery): Promise<Page<Order> | Refusal> {
    const { read } = this.parts.ledger;
    return (await read.head(saleId)) ? read.listOrders(saleId, query) : NO_SUCH_SALE;
  }

  async *allOfSale(saleId: string, status?: OrderStatus): AsyncGenerator<Order[]> {
    for (let after: string | null | undefined; after !== null; ) {
      const page = await this.parts.ledger.read.listOrders(saleId, { limit: 1000, after, status });
      after = page.next;
      yield page.items;
      // SQLite answers at once, and would leave buyers no turn.
      await nextTurn();
    }
  }

  async cancel(order: Order, by: 'buyer' | 'admin'): Promise<Order | Refusal> {
    return order.status === 'queued' ? STILL_QUEUED : this.follower.resultOf(this.parts.ledger.cancel(order, by));
  }

  async setDetails(order: Order, details: Order['details'], by: 'buyer' | 'admin'): Promise<Order | Refusal> {
    return order.status === 'queued'
      ? STILL_QUEUED
      : this.follower.resultOf(this.parts.ledger.setDetails(order, details, by));
  }

  confirm(order: Order, receipt: Receipt): Promise<Order | Refusal> {
    return this.follower.resultOf(this.parts.ledger.receivePayment(order, receipt));
  }

  refund(order: Order, restock: boolean): Promise<Order | Refusal> {
    return this.follower.resultOf(this.parts.ledger.refund(order, restock));
  }

  paymentsOf(order: Order): Promise<Payment[]> {
    return this.parts.ledger.read.paymentsOf([order.id]);
  }

  listPayments(query: PageQuery & { status?: PaymentStatus }): Promise<Page<Payment>> {
    return this.parts.ledger.read.listPayments(query);
  }

  async markRefunded(paymentId: string): Promise<Payment | Refusal> {
    const payment = await this.parts.ledger.read.payment(paymentId);
    if (!payment) return new Refusal('not_found', 'There is no such payment.');
    return this.follower.resultOf(this.parts.ledger.markRefunded(payment, 'admin'));
  }

  /** Recorded orders can be read while the gate is away, so its failure is a value. */
  #pendingOf(sale: Sale, buyerId: string): Promise<Claim[] | Error> {
    return this.parts.gate.pendingOf(shardFor(sale, buyerId), buyerId).catch((error: Error) => error);
  }
}
