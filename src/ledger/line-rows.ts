import type { Place } from '../domain/line.js';
import type { Change } from './change.js';
import type { Columns, Dialect } from './dialects/dialect.js';
import { inSale } from './order-lookups.js';
import { type Db, toPlace } from './tables.js';

const COLUMNS: Columns = {
  sale_id: 'text',
  first_place: 'integer',
  place: 'integer',
  ticket: 'integer',
  buyer_id: 'text',
  quantity: 'integer',
  status: 'text',
  order_id: 'text',
  joined_at: 'integer',
};

export const lineOf = (db: Db, saleId: string) => db.selectFrom('doorbuster_line').where('sale_id', '=', saleId);

/** Each buyer's places, the latest first. */
export async function placesOfBuyers(
  dialect: Dialect,
  db: Db,
  saleId: string,
  buyerIds: string[],
): Promise<Map<string, Place[]>> {
  const rows = await db
    .selectFrom('doorbuster_line')
    .selectAll()
    .where(dialect.oneOf('buyer_id', buyerIds))
    .where(inSale(saleId))
    .execute();
  const places = new Map<string, Place[]>();
  for (const place of rows.map(toPlace).sort((a, b) => b.place - a.place))
    places.set(place.buyerId, [...(places.get(place.buyerId) ?? []), place]);
  return places;
}

export async function insertPlaces({ dialect, tx, sale }: Change, places: Place[]): Promise<void> {
  const rows = places.map(({ place, ticket, buyerId, quantity, status, orderId, joinedAt }) => [
    sale.id,
    place,
    place,
    ticket,
    buyerId,
    quantity,
    status,
    orderId,
    joinedAt,
  ]);
  if (rows.length > 0) await dialect.insertRows(tx, 'doorbuster_line', COLUMNS, rows);
}

export async function updatePlace({ tx, sale }: Change, { place, status, orderId }: Place): Promise<void> {
  await tx
    .updateTable('doorbuster_line')
    .set({ status, order_id: orderId })
    .where('sale_id', '=', sale.id)
    .where('place', '=', place)
    .execute();
}
