import { CompiledQuery } from 'kysely';
import { newId } from '../domain/ids.js';
import type { Actor } from '../domain/journal.js';
import type { Place, Wish } from '../domain/line.js';
import type { Claim, Order, Outcome } from '../domain/order.js';
import type { NewPayment, Payment, Receipt } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { NewSale, Terms } from '../domain/sale.js';
import type { Change, Committed } from './change.js';
import { recordClaims } from './claim-writes.js';
import type { Dialect } from './dialects/dialect.js';
import { advanceDraw, type Deal } from './draw-writes.js';
import { Destinations } from './feed/destinations.js';
import { Feed } from './feed/feed.js';
import { Groups, refuseUnknownGroup } from './groups.js';
import { type Joined, joinLine, leaveLine } from './line-writes.js';
import { selectUnits, type UnitsRow } from './order-lookups.js';
import { cancelOrder, expireHolds, readOrders, setDetails } from './order-writes.js';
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
import { PaymentChecks } from './payments/payment-checks.js';
import { Reads } from './reads.js';
import { SaleLock, transact, type Write, type Written } from './sale-lock.js';
import { changeStock, editSale, insertSale, type StockChange } from './sale-writes.js';
import { Statistics } from './statistics.js';
import { Turns } from './turns.js';

/** Of the pool's connections. The rest are kept for the writer and the other jobs. */
const CROWD_CONNECTIONS = 4;

export type PaymentWritten = Promise<Committed<Payment> | { result: Payment } | Refusal>;

/** The truth about sales, orders and payments. Every write locks its sale, checks, writes, and adds to the journal. */
export class Ledger {
  readonly read: Reads;
  readonly paymentChecks: PaymentChecks;
  readonly statistics: Statistics;
  readonly feed: Feed;
  readonly destinations: Destinations;
  readonly groups: Groups;
  readonly #lock: SaleLock;
  readonly #crowdReads = new Turns(CROWD_CONNECTIONS);

  constructor(private readonly dialect: Dialect) {
    this.read = new Reads(dialect, dialect.db);
    this.paymentChecks = new PaymentChecks(dialect);
    this.statistics = new Statistics(dialect);
    this.feed = new Feed(dialect);
    this.groups = new Groups(dialect);
    this.#lock = new SaleLock(dialect);
    this.destinations = new Destinations(dialect);
  }

  /** The database itself, for a lock that keeps a table of its own there. */
  get database() {
    const { name, db } = this.dialect;
    const query = async (text: string, values: unknown[]) =>
      (await db.executeQuery<Record<string, unknown>>(CompiledQuery.raw(text, values))).rows;
    return { dialect: name, query };
  }

  /** For reads that any number of buyers can ask for. */
  forCrowd<Result>(use: (read: Reads) => Promise<Result>): Promise<Result> {
    return this.#crowdReads.take("buyers' reads", () => use(this.read));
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
      return await transact(this.dialect, async (tx) => {
        const now = await new Reads(this.dialect, tx).now();
        // Sales are listed by uid, and these should be listed as they were given.
        const uids = sales.map(() => newId(now)).sort();
        for (const groupId of new Set(sales.map(({ terms }) => terms.groupId))) {
          const refusal = await refuseUnknownGroup(tx, groupId);
          if (refusal) return refusal;
        }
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
    return this.#lock.change<undefined>(saleId, 'admin', (change) => editSale(change, edit));
  }

  changeStock(saleId: string, stockChange: StockChange): Written<undefined> {
    return this.#lock.change<undefined>(saleId, 'admin', (change) => changeStock(change, stockChange));
  }

  /** `latecomers` is asked once the sale is locked, for claims to decide after these in the same commit. */
  record(saleId: string, claims: Claim[], latecomers = (): Claim[] => []): Written<Outcome[]> {
    const unitsOf = (some: Claim[]) =>
      selectUnits(
        this.dialect,
        saleId,
        some.map((claim) => claim.buyerId),
      );
    const write: Write<Outcome[]> = async (change, firstRows) => {
      const late = latecomers();
      const lateRows = late.length > 0 ? (await unitsOf(late).execute(change.tx)).rows : [];
      return recordClaims(change, claims.concat(late), (firstRows as UnitsRow[]).concat(lateRows));
    };
    return this.#lock.change(saleId, 'buyer', write, { isUrgent: true, firstRead: unitsOf(claims) });
  }

  expire(saleId: string, orderIds: string[], graceMs = 0): Written<number> {
    return this.#lock.change(saleId, 'system', (change) => expireHolds(change, orderIds, graceMs), { isUrgent: true });
  }

  join(saleId: string, wishes: Wish[]): Written<(Joined | Refusal)[]> {
    return this.#lock.change(saleId, 'buyer', (change) => joinLine(change, wishes));
  }

  leave(saleId: string, buyerId: string): Written<Place> {
    return this.#lock.change<Place>(saleId, 'buyer', (change) => leaveLine(change, buyerId));
  }

  /** Takes the draw a step on if it is due, and serves the line if it can be. */
  tendLine(saleId: string, deal?: Deal): Written<void> {
    return this.#lock.change(saleId, 'system', (change) => advanceDraw(change, deal), { isUrgent: true });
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
    return this.#lock.change<Result>(ref.saleId, actor, async (change) => {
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
    if (await this.read.head(saleId)) return this.#lock.change<Payment>(saleId, actor, write);
    const now = await this.read.now();
    const result = await transact(this.dialect, (tx) => write({ tx, now, append() {} }));
    return result instanceof Refusal ? result : { result };
  }
}
