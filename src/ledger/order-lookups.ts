import { type RawBuilder, type SqlBool, sql } from 'kysely';
import { type Attempt, buyerKey, type Order } from '../domain/order.js';
import type { Dialect } from './dialects/dialect.js';
import { type Db, toOrder } from './tables.js';

/**
 * `sale_id = ?`, written so that no index can serve it. A new sale is in no statistics, so planners take it for the
 * narrowest filter, and would read all its orders to find one buyer's.
 */
export function inSale(saleId: string): RawBuilder<SqlBool> {
  return sql`(case when sale_id = ${saleId} then 1 else 0 end) = 1`;
}

export interface UnitsRow {
  buyer_id: string;
  units: number;
}

/** The units that count toward the limit, for those of the buyers who have any order in the sale. */
export function selectUnits(dialect: Dialect, saleId: string, buyerIds: string[]): RawBuilder<UnitsRow> {
  return sql`select buyer_id, sum(case when status in ('held', 'confirmed') then quantity else 0 end) as units
    from doorbuster_orders ${dialect.byIndex('doorbuster_orders_buyer')}
    where ${dialect.oneOf('buyer_id', buyerIds)} and ${inSale(saleId)}
    group by buyer_id`;
}

/** Orders by the id of a claim, which is the order's own or an alias of it. */
export async function ordersByClaim(dialect: Dialect, db: Db, claimIds: string[]): Promise<Map<string, Order>> {
  if (claimIds.length === 0) return new Map();
  const own = await db.selectFrom('doorbuster_orders').selectAll().where(dialect.oneOf('id', claimIds)).execute();
  const orders = new Map(own.map((row) => [row.id, toOrder(row)]));
  const others = claimIds.filter((id) => !orders.has(id));
  if (others.length === 0) return orders;
  const aliased = await db
    .selectFrom('doorbuster_order_aliases as alias')
    .innerJoin('doorbuster_orders as target', 'target.id', 'alias.order_id')
    .selectAll('target')
    .select('alias.id as claim_id')
    .where(dialect.oneOf('alias.id', others))
    .execute();
  for (const row of aliased) orders.set(row.claim_id, toOrder(row));
  return orders;
}

/** The orders that these attempts' keys have placed, by `buyerKey`. */
export async function ordersByKey(
  dialect: Dialect,
  db: Db,
  saleId: string,
  attempts: Pick<Attempt, 'buyerId' | 'key'>[],
): Promise<Map<string, Order>> {
  const keys = attempts.flatMap(({ key }) => key ?? []);
  if (keys.length === 0) return new Map();
  const buyerIds = attempts.map(({ buyerId }) => buyerId);
  const rows = await db
    .selectFrom('doorbuster_orders')
    .selectAll()
    .where(dialect.oneOf('buyer_id', buyerIds))
    .where(inSale(saleId))
    .where(dialect.oneOf('request_key', keys))
    .execute();
  return new Map(rows.map((row) => [buyerKey({ buyerId: row.buyer_id, key: row.request_key }), toOrder(row)]));
}
