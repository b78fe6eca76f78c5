import { type RawBuilder, type SqlBool, sql } from 'kysely';
import { LIVE_STATUSES, NO_EXTRAS, type Order, type OrderStatus, VOID_STATUSES } from '../../domain/order.js';
import type { Dialect } from '../dialects/dialect.js';
import type { Db, OrderRow } from '../tables.js';

type Extras = Pick<Order, keyof typeof NO_EXTRAS>;

function writeExtras({ reference, metadata, detailsLocked, charges, shipping }: Extras): string | null {
  const hasNone =
    reference === null && metadata === NO_EXTRAS.metadata && !detailsLocked && charges.length === 0 && !shipping;
  return hasNone ? null : JSON.stringify({ reference, metadata, detailsLocked, charges, shipping });
}

/** Its refunds are still to be filled in. */
export function toOrder(row: OrderRow): Order {
  const extras: Extras = row.extras === null ? NO_EXTRAS : JSON.parse(row.extras);
  return {
    id: row.id,
    saleId: row.sale_id,
    sku: row.sku,
    title: row.title,
    buyerId: row.buyer_id,
    quantity: row.quantity,
    unitPrice: { amount: row.unit_amount, currency: row.currency },
    status: row.status,
    reason: row.reason,
    createdAt: row.created_at,
    expiresAt: row.confirmed_at === null ? row.expires_at : null,
    confirmedAt: row.confirmed_at,
    details: row.details === null ? null : JSON.parse(row.details),
    detailChanges: row.detail_changes ?? 0,
    refundedQuantity: row.status === 'refunded' ? row.quantity : (row.refunded_quantity ?? 0),
    refunds: row.has_refunds ? [] : undefined,
    turn: row.turn !== null && row.status === 'held' ? JSON.parse(row.turn) : null,
    reference: extras.reference,
    metadata: extras.metadata,
    detailsLocked: extras.detailsLocked,
    charges: extras.charges,
    shipping: extras.shipping,
  };
}

/** A confirmed order's row keeps the end of its hold, for the events of the time when it was held. */
export function toOrderRow(order: Order, kept: Pick<OrderRow, 'number' | 'request_key' | 'expires_at'>): OrderRow {
  return {
    sale_id: order.saleId,
    number: kept.number,
    id: order.id,
    buyer_id: order.buyerId,
    request_key: kept.request_key,
    quantity: order.quantity,
    unit_amount: order.unitPrice.amount,
    currency: order.unitPrice.currency,
    sku: order.sku,
    title: order.title,
    status: order.status,
    reason: order.reason,
    created_at: order.createdAt,
    expires_at: order.expiresAt ?? kept.expires_at,
    confirmed_at: order.confirmedAt,
    details: order.details && JSON.stringify(order.details),
    detail_changes: order.detailChanges || null,
    refunded_quantity: order.refundedQuantity || null,
    has_refunds: order.refunds ? 1 : null,
    turn: order.turn && JSON.stringify(order.turn),
    waiting_since: order.turn?.since ?? null,
    extras: writeExtras(order),
  };
}

/**
 * The condition, written so that no index can serve it. A new sale is in no statistics, so planners take `sale_id = ?`
 * for the narrowest filter, and would read all its orders to find one buyer's.
 */
export const unindexed = (condition: RawBuilder<unknown>): RawBuilder<SqlBool> =>
  sql`(case when ${condition} then 1 else 0 end) = 1`;

const hasStatus = (statuses: readonly string[]) => sql.raw(`status in ('${statuses.join("', '")}')`);

/** `liveUnitsOf` in SQL. */
export const LIVE_UNITS = sql`case when ${hasStatus(LIVE_STATUSES)} then quantity - coalesce(refunded_quantity, 0) else 0 end`;

/** `isUnpaidHold` in SQL. */
const IS_UNPAID_HOLD = sql`status = 'expired' or reason = 'cancelled_by_buyer'`;

/** Selects from the orders of these buyers. More conditions can follow. */
export const fromOrdersOf = ({ byIndex, oneOf }: Dialect, buyerIds: string[]) =>
  sql`from doorbuster_orders ${byIndex('doorbuster_orders_buyer')} where ${oneOf('buyer_id', buyerIds)}`;

export const selectOrders = ({ byIndex, oneOf }: Dialect, ids: string[]) =>
  sql<OrderRow>`select * from doorbuster_orders ${byIndex('doorbuster_orders_id')} where ${oneOf('id', ids)}`;

/** So many rows can be read and sorted for each page of a list. */
export const FEW_ROWS = 10_000;

/** Whether few orders have the status, over all sales. A list then finds them by it, and does not pass over the others. */
export async function isRareStatus({ byIndex }: Dialect, db: Db, status: OrderStatus | undefined): Promise<boolean> {
  if (status === undefined) return false;
  const beyond = sql`select status from doorbuster_orders ${byIndex('doorbuster_orders_due')} where status = ${status}
    order by expires_at limit 1 offset ${sql.lit(FEW_ROWS)}`;
  return (await beyond.execute(db)).rows.length === 0;
}

export const selectAliased = ({ oneOf }: Dialect, aliases: string[]) =>
  sql<OrderRow & { alias: string }>`select o.*, a.id as alias
    from doorbuster_order_aliases a join doorbuster_orders o on o.id = a.order_id where ${oneOf('a.id', aliases)}`;

/** In any sale, and with any of the buyers' keys. */
export const selectByKeys = (dialect: Dialect, buyerIds: string[], keys: string[]) =>
  sql<OrderRow>`select * ${fromOrdersOf(dialect, buyerIds)} and ${unindexed(dialect.oneOf('request_key', keys))}`;

export interface CountsRow {
  buyer_id: string;
  sale_id: string;
  group_id: string | null;
  units: number;
  void_orders: number;
  unpaid_holds: number;
}

/** What each buyer's orders add up to in each of these sales, and in each sale of these groups. */
export function selectCounts(dialect: Dialect, buyerIds: string[], saleIds: string[], groupIds: string[]) {
  const { oneOf } = dialect;
  const fromSale = sql`from doorbuster_sales s where s.id = sale_id`;
  const scopes = [];
  if (saleIds.length > 0) scopes.push(oneOf('sale_id', saleIds));
  // In a subquery, the sales cannot be where the planner starts.
  if (groupIds.length > 0) scopes.push(sql`(select ${oneOf('s.group_id', groupIds)} ${fromSale})`);
  return sql<CountsRow>`select buyer_id, sale_id,
      ${groupIds.length > 0 ? sql`(select s.group_id ${fromSale})` : sql`null`} as group_id,
      sum(${LIVE_UNITS}) as units,
      sum(case when ${hasStatus(VOID_STATUSES)} then 1 else 0 end) as void_orders,
      sum(case when ${IS_UNPAID_HOLD} then 1 else 0 end) as unpaid_holds
    ${fromOrdersOf(dialect, buyerIds)} and ${unindexed(sql.join(scopes, sql` or `))}
    group by buyer_id, sale_id`;
}
