import { CompiledQuery } from 'kysely';
import { newId } from '../domain/ids.js';
import type { Actor } from '../domain/journal.js';
import type { Claim, Order, Outcome } from '../domain/order.js';
import type { NewPayment, Payment, Receipt } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { NewSale, Terms } from '../domain/sale.js';
import { Change, type Committed } from './change.js';
import { recordClaims } from './claim-writes.js';
import { Destinations } from './destinations.js';
import type { Dialect } from './dialect.js';
import { Feed } from './feed.js';
import { cancelOrder, expireHolds, readOrders, setDetails } from './order-writes.js';
import { PaymentChecks } from './payment-checks.js';
import {
  markRefunded,
  type OrderRef,
  openPayment,
  type PaymentChange,
  receivePayment,
  receiveStray,
  refundOrder,
  reopenRefund,
} from './payment-writes.js';
import { Reads } from './reads.js';
import { changeStock, editSale, insertSale, type StockChange } from './sale-writes.js';
import { Statistics } from './statistics.js';
import type { Db } from './tables.js';
import { Turns } from './turns.js';

const MAX_TRIES = 4;

export type Written<Result> = Promise<Committed<Result> | Refusal>;
export type PaymentWritten = Promise<Committed<Payment> | { result: Payment } | Refusal>;

/** The truth about sales, orders and payments. Every write locks its sale, checks, writes, and adds to the journal. */
export class Ledger {
  readonly read: Reads;
  readonly paymentChecks: PaymentChecks;
  readonly statistics: Statistics;
  readonly feed: Feed;
  readonly destinations: Destinations;
  readonly #turns = new Turns();

  constructor(private readonly dialect: Dialect) {
    this.read = new Reads(dialect, dialect.db);
    this.paymentChecks = new PaymentChecks(dialect);
    this.statistics = new Statistics(dialect);
    this.feed = new Feed(dialect);
    this.destinations = new Destinations(dialect);
  }

  /** The database itself, for a lock that keeps a table of its own there. */
  get database() {
    const { name, db } = this.dialect;
    const query = async (text: string, values: unknown[]) =>
      (await db.executeQuery<Record<string, unknown>>(CompiledQuery.raw(text, values))).rows;
    return { dialect: name, query };
  }

  snapshot<Result>(use: (read: Reads) => Promise<Result>): Promise<Result> {
    return this.dialect.snapshot((db) => use(new Reads(this.dialect, db)));
  }

  async createSale(sale: NewSale): Written<undefined> {
    const created = await this.createSales([sale]);
    return created instanceof Refusal ? created : (created[0] as Committed<undefined>);
  }

  /** All or none. */
  async createSales(sales: NewSale[]): Promise<Committed<undefined>[] | Refusal> {
    try {
      return await this.#transact(async (tx) => {
        const now = await new Reads(this.dialect, tx).now();
        // Sales are listed by uid, and these should be listed as they were given.
        const uids = sales.map(() => newId(now)).sort();
        const created = [];
        for (const [i, sale] of sales.entries()) {
          const change = await insertSale(this.dialect, tx, { ...sale, uid: uids[i] as string }, now);
          created.push(await change.save('admin', undefined));
        }
        return created;
      });
    } catch (error) {
      if (this.dialect.faultOf(error) !== 'duplicate') throw error;
      const which = sales.length === 1 ? `the id "${sales[0]?.id}"` : 'one of these ids';
      return new Refusal('already_exists', `A sale with ${which} exists. Choose another id.`);
    }
  }

  editSale(saleId: string, edit: Partial<Terms>): Written<undefined> {
    return this.#change<undefined>(saleId, 'admin', async (change) => editSale(change, edit));
  }

  changeStock(saleId: string, stockChange: StockChange): Written<undefined> {
    return this.#change<undefined>(saleId, 'admin', (change) => changeStock(change, stockChange));
  }

  record(saleId: string, claims: Claim[]): Written<Outcome[]> {
    return this.#change(saleId, 'buyer', (change) => recordClaims(change, claims));
  }

  expire(saleId: string, orderIds: string[], graceMs = 0): Written<number> {
    return this.#change(saleId, 'system', (change) => expireHolds(change, orderIds, graceMs));
  }

  cancel(ref: OrderRef, by: 'buyer' | 'admin'): Written<Order> {
    return this.#changeOrder(ref, by, (change, order) => cancelOrder(change, order, by));
  }

  setDetails(ref: OrderRef, details: Order['details'], by: 'buyer' | 'admin'): Written<Order> {
    return this.#changeOrder(ref, by, (change, order) => setDetails(change, order, details));
  }

  openPayment(ref: OrderRef, payment: NewPayment): Written<Payment> {
    return this.#changeOrder<Payment>(ref, 'buyer', (change, order) => openPayment(change, order, payment));
  }

  receiveStray(ref: OrderRef, receipt: Required<Receipt>): PaymentWritten {
    return this.#changePayment(ref.saleId, 'provider', (change) => receiveStray(change, ref, receipt));
  }

  receivePayment(ref: OrderRef, receipt: Receipt): Written<Order> {
    return this.#changeOrder(ref, receipt.paymentId ? 'provider' : 'admin', (change, order) =>
      receivePayment(change, order, receipt),
    );
  }

  refund(ref: OrderRef, restock: boolean): Written<Order> {
    return this.#changeOrder(ref, 'admin', (change, order) => refundOrder(change, order, restock));
  }

  markRefunded({ id, saleId }: Payment, by: 'admin' | 'provider'): PaymentWritten {
    return this.#changePayment(saleId, by, (change) => markRefunded(change, id));
  }

  reopenRefund({ id, saleId }: Payment): PaymentWritten {
    return this.#changePayment(saleId, 'provider', (change) => reopenRefund(change, id));
  }

  /** Whether a write failed over one of its values, so that trying it again unchanged cannot help. */
  isDataFault(error: unknown): boolean {
    return this.dialect.faultOf(error) === 'data';
  }

  close(): Promise<void> {
    return this.dialect.close();
  }

  #changeOrder<Result>(
    ref: OrderRef,
    actor: Actor,
    write: (change: Change, order: Order) => Promise<Result | Refusal>,
  ): Written<Result> {
    return this.#change<Result>(ref.saleId, actor, async (change) => {
      const [order] = await readOrders(change, [ref.id]);
      return order ? write(change, order) : new Refusal('not_found', 'There is no such order.');
    });
  }

  /** Money is accounted for even when a restore has lost its sale, and there is no journal to tell. */
  async #changePayment(
    saleId: string,
    actor: Actor,
    write: (change: PaymentChange) => Promise<Payment | Refusal>,
  ): PaymentWritten {
    if (await this.read.head(saleId)) return this.#change<Payment>(saleId, actor, write);
    const now = await this.read.now();
    const result = await this.#transact((tx) => write({ tx, now, append() {} }));
    return result instanceof Refusal ? result : { result };
  }

  /** `write` must return a refusal before it has written anything. */
  #change<Result>(saleId: string, actor: Actor, write: (change: Change) => Promise<Result | Refusal>): Written<Result> {
    return this.#turns.take(saleId, () =>
      this.#transact(async (tx) => {
        const change = await Change.lock(this.dialect, tx, saleId);
        if (!change) return new Refusal('not_found', 'There is no such sale.');
        const result = await write(change);
        return result instanceof Refusal ? result : change.save(actor, result);
      }),
    );
  }

  async #transact<Result>(run: (tx: Db) => Promise<Result>): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.dialect.db.transaction().execute(run);
      } catch (error) {
        if (tries === MAX_TRIES || this.dialect.faultOf(error) !== 'conflict') throw error;
      }
    }
  }
}
