import { sql } from 'kysely';
import type { Place } from '../../domain/line.js';
import type { Dialect } from '../dialects/dialect.js';
import { unindexed } from '../orders/order-rows.js';
import type { Db, PlaceRow } from '../tables.js';

export function toPlace(row: PlaceRow): Place {
  const { place, ticket, quantity, status } = row;
  return {
    place,
    ticket,
    quantity,
    status,
    buyerId: row.buyer_id,
    orderId: row.order_id,
    joinedAt: row.joined_at,
    key: row.request_key,
  };
}

export function toPlaceRow(saleId: string, place: Place, firstPlace = place.place): PlaceRow {
  return {
    sale_id: saleId,
    first_place: firstPlace,
    place: place.place,
    ticket: place.ticket,
    buyer_id: place.buyerId,
    quantity: place.quantity,
    status: place.status,
    order_id: place.orderId,
    joined_at: place.joinedAt,
    request_key: place.key,
  };
}

export const lineOf = (db: Db, saleId: string) => db.selectFrom('doorbuster_line').where('sale_id', '=', saleId);

/** Without `saleIds`, in all sales. */
export const selectPlacesOf = ({ oneOf, byIndex }: Dialect, saleIds: string[] | undefined, buyerIds: string[]) =>
  sql<PlaceRow>`select * from doorbuster_line ${byIndex('doorbuster_line_buyer')}
    where ${oneOf('buyer_id', buyerIds)} ${saleIds ? sql`and ${unindexed(oneOf('sale_id', saleIds))}` : sql``}`;

/** Selects from a line's places of one status. Conditions on the place, or an order, can follow. */
export const fromPlaces = ({ byIndex }: Dialect, saleId: string, status: Place['status']) =>
  sql`from doorbuster_line ${byIndex('doorbuster_line_status')} where sale_id = ${saleId} and status = ${status}`;
