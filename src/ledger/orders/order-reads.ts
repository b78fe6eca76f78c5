import { sql } from 'kysely';
import { type Attempt, buyerKey, type Order, type OrderRef, type OrderStatus } from '../../domain/order.js';
import { type Page, type PageQuery, pageOf } from '../../domain/page.js';
import type { Grace } from '../../domain/payment.js';
import { LONGEST_WAIT_MS } from '../../domain/turn.js';
import type { Dialect } from '../dialects/dialect.js';
import { fillInRefunds } from '../payments/refund-rows.js';
import type { Db, OrderRow } from '../tables.js';
import { answerFromOrders } from './holdings.js';
import { isRareStatus, selectAliased, selectByKeys, selectOrders, toOrder, unindexed } from './order-rows.js';

export interface OrderQuery extends PageQuery {
  status?: OrderStatus | undefined;
  buyerId?: string | undefined;
}

/** A page of one buyer's orders, in one sale or over all. */
export interface OwnOrdersQuery extends PageQuery {
  buyerId: string;
  saleId?: string;
}

export interface OrderDetails {
  id: string;
  status: OrderStatus;
  /** JSON. */
  details: string;
}

const byNumber = (rows: OrderRow[], limit: number) => pageOf(rows, limit, toOrder, (row) => String(row.number));
const byTime = (rows: OrderRow[], limit: number) =>
  pageOf(rows, limit, toOrder, (row) => `${row.created_at}-${row.id}`);

function timeAndId(after: string | undefined): Pick<OrderRow, 'created_at' | 'id'> {
  const [createdAt = 0, id = ''] = after?.split('-') ?? [];
  return { created_at: Number(createdAt), id };
}

const compareTimes = (a: ReturnType<typeof timeAndId>, b: ReturnType<typeof timeAndId>) =>
  a.created_at - b.created_at || Number(a.id > b.id) - Number(a.id < b.id);

/** The page that the database would give, from all of the buyer's rows. */
function pageFrom(rows: OrderRow[], { saleId, limit, after }: OwnOrdersQuery): Page<Order> {
  if (saleId === undefined) {
    const start = timeAndId(after);
    return byTime(rows.filter((row) => compareTimes(row, start) > 0).sort(compareTimes), limit);
  }
  const later = rows.filter((row) => row.number > Number(after ?? 0));
  return byNumber(
    later.sort((a, b) => a.number - b.number),
    limit,
  );
}

/** What can be read of orders without a lock. */
export class OrderReads {
  constructor(
    private readonly dialect: Dialect,
    private readonly db: Db,
  ) {}

  /** By the id of a claim, which is the order's own or an alias of it. */
  async byClaim(claimIds: string[]): Promise<Map<string, Order>> {
    if (claimIds.length === 0) return new Map();
    const own = await selectOrders(this.dialect, claimIds).execute(this.db);
    const orders = new Map(own.rows.map((row) => [row.id, toOrder(row)]));
    const others = claimIds.filter((id) => !orders.has(id));
    const aliased = others.length > 0 ? (await selectAliased(this.dialect, others).execute(this.db)).rows : [];
    for (const row of aliased) orders.set(row.alias, toOrder(row));
    await fillInRefunds(this.dialect, this.db, orders.values());
    return orders;
  }

  /** The ids of the orders of which any of these is an alias. */
  async behindAliases(ids: string[]): Promise<string[]> {
    if (ids.length === 0) return [];
    return (await selectAliased(this.dialect, ids).execute(this.db)).rows.map(({ id }) => id);
  }

  /** The orders that these attempts' keys have placed, by `buyerKey`. */
  async byKey(attempts: Pick<Attempt, 'buyerId' | 'key'>[]): Promise<Map<string, Order>> {
    const keys = attempts.flatMap(({ key }) => key ?? []);
    if (keys.length === 0) return new Map();
    const buyerIds = attempts.map(({ buyerId }) => buyerId);
    const { rows } = await selectByKeys(this.dialect, buyerIds, keys).execute(this.db);
    const orders = new Map(
      rows.map((row) => [buyerKey(row.sale_id, { buyerId: row.buyer_id, key: row.request_key }), toOrder(row)]),
    );
    await fillInRefunds(this.dialect, this.db, orders.values());
    return orders;
  }

  /** In commit order, so that paging through a running sale misses none. */
  async ofSale(saleId: string, { limit, after, status, buyerId }: OrderQuery): Promise<Page<Order>> {
    let query = this.db.selectFrom('doorbuster_orders').selectAll();
    const hasBetterIndex = buyerId !== undefined || (await isRareStatus(this.dialect, this.db, status));
    query = hasBetterIndex ? query.where(unindexed(sql`sale_id = ${saleId}`)) : query.where('sale_id', '=', saleId);
    if (buyerId !== undefined) query = query.where('buyer_id', '=', buyerId);
    if (status) query = query.where('status', '=', status);
    const rows = await query
      .where('number', '>', Number(after ?? 0))
      .orderBy('number')
      .limit(limit + 1)
      .execute();
    const page = byNumber(rows, limit);
    await fillInRefunds(this.dialect, this.db, page.items);
    return page;
  }

  /** A page of orders, in one sale or over all, less those that have no details. So it may be empty, and yet have a `next`. */
  async detailsNewestFirst(saleId: string | undefined, { limit, after }: PageQuery): Promise<Page<OrderDetails>> {
    const [at = Number.MAX_SAFE_INTEGER, id = ''] = after?.split('-') ?? [];
    const rest = saleId
      ? sql`number as at from doorbuster_orders where sale_id = ${saleId} and number < ${Number(at)} order by number desc`
      : sql`created_at as at from doorbuster_orders ${this.dialect.byIndex('doorbuster_orders_time')}
          where created_at <= ${Number(at)} and ${unindexed(sql`created_at < ${Number(at)} or id < ${id}`)}
          order by created_at desc, id desc`;
    type Row = Pick<OrderRow, 'id' | 'status' | 'details'> & { at: number };
    const { rows } = await sql<Row>`select id, status, details, ${rest} limit ${sql.lit(limit)}`.execute(this.db);
    const last = rows[limit - 1];
    return {
      items: rows.filter((row): row is Row & OrderDetails => row.details !== null),
      next: last ? `${last.at}-${last.id}` : null,
    };
  }

  /** A page for each query, as a rule with one read. */
  async ofBuyers(queries: OwnOrdersQuery[]): Promise<Page<Order>[]> {
    const scoped = queries.map((query) => ({ ...query, saleIds: query.saleId ? [query.saleId] : undefined }));
    const pages = await answerFromOrders(this.dialect, this.db, scoped, pageFrom, (query) => this.#ofBuyer(query));
    await fillInRefunds(
      this.dialect,
      this.db,
      pages.flatMap(({ items }) => items),
    );
    return pages;
  }

  /**
   * Holds that ended by `endedBy`, the longest overdue first. It leaves out those that `Expire` would only leave alone
   * for an open payment, or for a buyer who is waiting to pay.
   */
  dueHolds(limit: number, endedBy: number, grace: Grace, exceptSaleIds: string[] = []): Promise<OrderRef[]> {
    const { oneOf, now } = this.dialect;
    const isAsked = grace.providers.length > 0 ? oneOf('p.provider', grace.providers) : sql`1 = 0`;
    const silentMs = sql`case when ${isAsked} then p.silent_ms else ${now} - doorbuster_orders.expires_at end`;
    const awaited = sql`select 1 from doorbuster_payments p where p.order_id = doorbuster_orders.id
      and ${unindexed(sql`p.status = 'pending' and coalesce(${silentMs} < ${grace.ms}, true)`)}`;
    let query = this.db
      .selectFrom('doorbuster_orders')
      .select(['id', 'sale_id as saleId'])
      .where('status', '=', 'held')
      .where('expires_at', '<=', endedBy)
      .where(sql<boolean>`coalesce(waiting_since, 0) < ${endedBy - LONGEST_WAIT_MS}`);
    if (exceptSaleIds.length > 0) query = query.where(unindexed(sql`not (${oneOf('sale_id', exceptSaleIds)})`));
    return query.where(sql<boolean>`(${awaited} limit 1) is null`).orderBy('expires_at').limit(limit).execute();
  }

  async #ofBuyer(query: OwnOrdersQuery): Promise<Page<Order>> {
    const { buyerId, saleId, limit, after } = query;
    if (saleId !== undefined) return this.ofSale(saleId, query);
    const start = timeAndId(after);
    const rows = await this.db
      .selectFrom('doorbuster_orders')
      .selectAll()
      .where('buyer_id', '=', buyerId)
      .where(sql<boolean>`(created_at, id) > (${start.created_at}, ${start.id})`)
      .orderBy('created_at')
      .orderBy('id')
      .limit(limit + 1)
      .execute();
    return byTime(rows, limit);
  }
}
