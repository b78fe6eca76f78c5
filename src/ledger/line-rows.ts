import type { Place } from '../domain/line.js';
import { chunksOf } from '../domain/page.js';
import type { Change } from './change.js';
import type { Columns, Dialect } from './dialect.js';
import { inSale } from './order-lookups.js';
import { type Db, toPlace } from './tables.js';

const COLUMNS: Columns = {
  sale_id: 'text',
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
  for (const some of chunksOf(places, 2000)) {
    const rows = some.map(({ place, ticket, buyerId, quantity, status, orderId, joinedAt }) => [
      sale.id,
      place,
      ticket,
      buyerId,
      quantity,
      status,
      orderId,
      joinedAt,
    ]);
    await dialect.insertRows(tx, 'doorbuster_line', COLUMNS, rows);
    // A read sends the writes that are held back, which together could be more than the server takes in one packet.
    if (some.length < places.length) await tx.selectNoFrom(dialect.now.as('now')).execute();
  }
}

export async function updatePlace({ tx, sale }: Change, { place, status, orderId }: Place): Promise<void> {
  await tx
    .updateTable('doorbuster_line')
    .set({ status, order_id: orderId })
    .where('sale_id', '=', sale.id)
    .where('place', '=', place)
    .execute();
}
