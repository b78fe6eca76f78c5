import { sql } from 'kysely';
import { type Attempt, buyerKey, type Order, type OrderRef, type OrderStatus } from '../../domain/order.js';
import { groupBy, type Page, type PageQuery, pageOf } from '../../domain/page.js';
import type { Grace } from '../../domain/payment.js';
import type { Dialect } from '../dialects/dialect.js';
import type { Db, OrderRow } from '../tables.js';
import { fromOrdersOf, selectAliased, selectByKeys, selectOrders, toOrder, unindexed } from './order-rows.js';

export interface OrderQuery extends PageQuery {
  status?: OrderStatus | undefined;
  buyerId?: string | undefined;
}

/** A page of one buyer's orders, in one sale or over all. */
export interface OwnOrdersQuery extends PageQuery {
  buyerId: string;
  saleId?: string;
}

/** A buyer with many more orders than this is paged by the database, and not along with the others. */
const ROWS_A_BUYER = 20;
const SPARE_ROWS = 200;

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
  const later = rows.filter((row) => row.sale_id === saleId && row.number > Number(after ?? 0));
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
    if (others.length === 0) return orders;
    for (const row of (await selectAliased(this.dialect, others).execute(this.db)).rows)
      orders.set(row.alias, toOrder(row));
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
    return new Map(
      rows.map((row) => [buyerKey(row.sale_id, { buyerId: row.buyer_id, key: row.request_key }), toOrder(row)]),
    );
  }

  /** In commit order, so that paging through a running sale misses none. */
  async ofSale(saleId: string, { limit, after, status, buyerId }: OrderQuery): Promise<Page<Order>> {
    let query = this.db.selectFrom('doorbuster_orders').selectAll();
    if (buyerId === undefined) query = query.where('sale_id', '=', saleId);
    else query = query.where('buyer_id', '=', buyerId).where(unindexed(sql`sale_id = ${saleId}`));
    if (status) query = query.where('status', '=', status);
    const rows = await query
      .where('number', '>', Number(after ?? 0))
      .orderBy('number')
      .limit(limit + 1)
      .execute();
    return byNumber(rows, limit);
  }

  /** A page for each query, as a rule with one read. */
  async ofBuyers(queries: OwnOrdersQuery[]): Promise<Page<Order>[]> {
    const pages = new Map<OwnOrdersQuery, Page<Order>>();
    for (let left = queries; left.length > 0; left = left.filter((query) => !pages.has(query))) {
      const limit = left.length * ROWS_A_BUYER + SPARE_ROWS;
      const rows = await this.#rowsOfBuyers(left, limit);
      // The last buyer's rows may go on, and later buyers' are still to come.
      const cutOff = rows[limit - 1]?.buyer_id;
      const byBuyer = groupBy(rows, (row) => row.buyer_id);
      for (const query of left) {
        const own = byBuyer.get(query.buyerId);
        if (query.buyerId === cutOff) pages.set(query, await this.#ofBuyer(query));
        else if (own || cutOff === undefined) pages.set(query, pageFrom(own ?? [], query));
      }
    }
    return queries.map((query) => pages.get(query) as Page<Order>);
  }

  /**
   * Holds that ended by `endedBy`, the longest overdue first. It leaves out those that `Expire` would only leave alone
   * for an open payment.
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
      .where('expires_at', '<=', endedBy);
    if (exceptSaleIds.length > 0) query = query.where(unindexed(sql`not (${oneOf('sale_id', exceptSaleIds)})`));
    return query.where(sql<boolean>`(${awaited} limit 1) is null`).orderBy('expires_at').limit(limit).execute();
  }

  async #rowsOfBuyers(queries: OwnOrdersQuery[], limit: number): Promise<OrderRow[]> {
    const { dialect } = this;
    const saleIds = queries.flatMap(({ saleId }) => saleId ?? []);
    const inSales =
      saleIds.length === queries.length
        ? sql`and ${unindexed(dialect.oneOf('sale_id', [...new Set(saleIds)]))}`
        : sql``;
    const buyerIds = queries.map(({ buyerId }) => buyerId);
    const select = sql<OrderRow>`select * ${fromOrdersOf(dialect, buyerIds)} ${inSales} order by buyer_id limit ${limit}`;
    return (await select.execute(this.db)).rows;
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
