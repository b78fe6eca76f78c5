import { sql } from 'kysely';
import { type Actor, type Commit, MAX_COMMIT_ENTRIES } from '../domain/journal.js';
import type { Attempt, Order, OrderStatus } from '../domain/order.js';
import { chunksOf, type Page, type PageQuery, pageOf } from '../domain/page.js';
import type { Payment, PaymentStatus } from '../domain/payment.js';
import type { Head, Sale } from '../domain/sale.js';
import type { Dialect } from './dialects/dialect.js';
import { selectGroups, unitsInGroup } from './groups.js';
import { LineReads } from './lines/line-reads.js';
import { inSale, ordersByClaim, ordersByKey } from './order-lookups.js';
import { paymentById, paymentsOf } from './payment-rows.js';
import { type Db, toCommit, toOrder, toPayment, toSale } from './tables.js';

export interface OrderQuery extends PageQuery {
  status?: OrderStatus | undefined;
  buyerId?: string | undefined;
}

/** What can be read from the ledger without a lock. */
export class Reads {
  constructor(
    private readonly dialect: Dialect,
    private readonly db: Db,
  ) {}

  get line(): LineReads {
    return new LineReads(this.dialect, this.db);
  }

  /** Those of the buyers whose orders under the group's present limit are over it. */
  async overGroupLimit(groupId: string, buyerIds: string[]): Promise<string[]> {
    const { limitPerBuyer } = await selectGroups(this.db).where('id', '=', groupId).executeTakeFirstOrThrow();
    const units = await unitsInGroup(this.dialect, this.db, groupId, buyerIds, true);
    return buyerIds.filter((buyerId) => (units.get(buyerId) ?? 0) > limitPerBuyer);
  }

  async now(): Promise<number> {
    return (await this.db.selectNoFrom(this.dialect.now.as('now')).executeTakeFirstOrThrow()).now;
  }

  async identity(): Promise<string> {
    return (await this.db.selectFrom('doorbuster_identity').select('id').executeTakeFirstOrThrow()).id;
  }

  async sale(id: string): Promise<Sale | undefined> {
    return (await this.sales([id]))[0];
  }

  async sales(ids: string[]): Promise<Sale[]> {
    const sales: Sale[] = [];
    for (const chunk of chunksOf(ids, 500)) {
      const query = this.db.selectFrom('doorbuster_sales').selectAll().where(this.dialect.oneOf('id', chunk));
      sales.push(...(await query.execute()).map(toSale));
    }
    return sales;
  }

  async listSales({ limit, after }: PageQuery): Promise<Page<Sale>> {
    let query = this.db.selectFrom('doorbuster_sales').selectAll();
    if (after) query = query.where('uid', '>', after);
    const rows = await query
      .orderBy('uid')
      .limit(limit + 1)
      .execute();
    return pageOf(rows, limit, toSale, (row) => row.uid);
  }

  head(saleId: string): Promise<Head | undefined> {
    return this.db.selectFrom('doorbuster_sales').select(['seq', 'tag']).where('id', '=', saleId).executeTakeFirst();
  }

  /** The journal tags of all sales, or of those that changed lately. */
  tags(changedWithinMs?: number): Promise<{ id: string; tag: string }[]> {
    const all = this.db.selectFrom('doorbuster_sales').select(['id', 'tag']);
    if (changedWithinMs === undefined) return all.execute();
    return all.where('changed_at', '>', sql<number>`(select ${this.dialect.now}) - ${changedWithinMs}`).execute();
  }

  /** The next few commits that end after `seq`: at least one, unless the journal ends there or has a gap. */
  async commitsAfter(saleId: string, seq: number): Promise<Commit[]> {
    const rows = await this.db
      .selectFrom('doorbuster_journal')
      .selectAll()
      .where('sale_id', '=', saleId)
      .where('seq', '>', seq)
      .where('seq', '<=', seq + 2 * MAX_COMMIT_ENTRIES)
      .orderBy('seq')
      .execute();
    return rows.map(toCommit);
  }

  /** The next commits that this actor made, of those that end after `seq`. */
  async commitsBy(saleId: string, actor: Actor, seq: number, limit: number): Promise<Commit[]> {
    const own = this.db
      .selectFrom('doorbuster_journal')
      .where('sale_id', '=', saleId)
      .where('actor', '=', actor)
      .where('seq', '>', seq)
      .orderBy('seq');
    // A commit can hold a thousand entries, so only as many are fetched as fill the page.
    const spans = await own.select(['seq', 'after_seq']).limit(limit).execute();
    let entries = 0;
    const last =
      spans.find((span) => {
        entries += span.seq - Math.max(span.after_seq, seq);
        return entries >= limit;
      }) ?? spans.at(-1);
    return last ? (await own.selectAll().where('seq', '<=', last.seq).execute()).map(toCommit) : [];
  }

  async order(id: string): Promise<Order | undefined> {
    return (await this.ordersByClaim([id])).get(id);
  }

  ordersByClaim(claimIds: string[]): Promise<Map<string, Order>> {
    return ordersByClaim(this.dialect, this.db, claimIds);
  }

  ordersByKey(saleId: string, attempts: Pick<Attempt, 'buyerId' | 'key'>[]): Promise<Map<string, Order>> {
    return ordersByKey(this.dialect, this.db, saleId, attempts);
  }

  /** In commit order, so that paging through a running sale misses none. */
  async listOrders(saleId: string, { limit, after, status, buyerId }: OrderQuery): Promise<Page<Order>> {
    let query = this.db.selectFrom('doorbuster_orders').selectAll();
    if (buyerId === undefined) query = query.where('sale_id', '=', saleId);
    else query = query.where('buyer_id', '=', buyerId).where(inSale(saleId));
    if (status) query = query.where('status', '=', status);
    const rows = await query
      .where('number', '>', Number(after ?? 0))
      .orderBy('number')
      .limit(limit + 1)
      .execute();
    return pageOf(rows, limit, toOrder, (row) => String(row.number));
  }

  /** The cursor is `createdAt-id`. */
  async listBuyerOrders(buyerId: string, { limit, after }: PageQuery): Promise<Page<Order>> {
    const [createdAt = 0, id = ''] = after?.split('-') ?? [];
    const rows = await this.db
      .selectFrom('doorbuster_orders')
      .selectAll()
      .where('buyer_id', '=', buyerId)
      .where(sql<boolean>`(created_at, id) > (${Number(createdAt)}, ${id})`)
      .orderBy('created_at')
      .orderBy('id')
      .limit(limit + 1)
      .execute();
    return pageOf(rows, limit, toOrder, (row) => `${row.created_at}-${row.id}`);
  }

  /** Holds whose time has come, over all sales, the longest overdue first. An open payment adds `graceMs`. */
  async dueHolds(limit: number, graceMs: number): Promise<{ id: string; saleId: string }[]> {
    const now = await this.now();
    const paying = sql`select 1 from doorbuster_payments p
      where p.order_id = doorbuster_orders.id and (case when p.status = 'pending' then 1 else 0 end) = 1`;
    return this.db
      .selectFrom('doorbuster_orders')
      .select(['id', 'sale_id as saleId'])
      .where('status', '=', 'held')
      .where('expires_at', '<=', now)
      .where(sql<boolean>`(expires_at <= ${now - graceMs} or (${paying} limit 1) is null)`)
      .orderBy('expires_at')
      .limit(limit)
      .execute();
  }

  payment(id: string): Promise<Payment | undefined> {
    return paymentById(this.db, id);
  }

  paymentsOf(orderIds: string[]): Promise<Payment[]> {
    return paymentsOf(this.dialect, this.db, orderIds);
  }

  /** Also those whose order is not in the ledger. */
  async refundsDueIn(saleId: string, limit: number): Promise<Payment[]> {
    const query = this.db.selectFrom('doorbuster_payments').selectAll().where('status', '=', 'refund_due');
    return (await query.where('sale_id', '=', saleId).orderBy('refund_due_at').limit(limit).execute()).map(toPayment);
  }

  async listPayments({ limit, after, status }: PageQuery & { status?: PaymentStatus }): Promise<Page<Payment>> {
    let query = this.db.selectFrom('doorbuster_payments').selectAll();
    if (status) query = query.where('status', '=', status);
    if (after) query = query.where('id', '>', after);
    const rows = await query
      .orderBy('id')
      .limit(limit + 1)
      .execute();
    return pageOf(rows, limit, toPayment, (row) => row.id);
  }
}
