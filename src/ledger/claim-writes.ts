import { refuseByUnits } from '../domain/decision.js';
import type { OrderEntry } from '../domain/journal.js';
import { buyerKey, type Claim, failedOrder, type Order, type Outcome, placedOrder } from '../domain/order.js';
import { availableOf } from '../domain/sale.js';
import type { Change } from './change.js';
import type { Cell, Columns } from './dialect.js';
import { ordersByClaim, ordersByKey, unitsOfBuyers } from './order-lookups.js';

const ORDER_COLUMNS: Columns = {
  sale_id: 'text',
  number: 'integer',
  id: 'text',
  buyer_id: 'text',
  request_key: 'text',
  quantity: 'integer',
  unit_amount: 'integer',
  currency: 'text',
  sku: 'text',
  title: 'text',
  status: 'text',
  reason: 'text',
  created_at: 'integer',
  expires_at: 'integer',
  confirmed_at: 'integer',
};

function orderCells(order: Order, number: number, key: string | null): Cell[] {
  return [
    order.saleId,
    number,
    order.id,
    order.buyerId,
    key,
    order.quantity,
    order.unitPrice.amount,
    order.unitPrice.currency,
    order.sku,
    order.title,
    order.status,
    order.reason,
    order.createdAt,
    order.expiresAt,
    order.confirmedAt,
  ];
}

function placingEntry({ id, buyerId, quantity, unitAmount, key }: Claim, order: Order): OrderEntry {
  const type = order.status === 'held' ? 'order.held' : 'order.confirmed';
  return { type, orderId: id, buyerId, quantity, unitAmount, from: 'queued', key: key ?? undefined };
}

/**
 * Decides a batch of claims in order, trusting nothing that the gate checked about stock or limit. A claim that
 * comes again gets the answer that it got before.
 */
export async function recordClaims(change: Change, claims: Claim[]): Promise<Outcome[]> {
  const { dialect, tx, sale, now } = change;
  const buyerIds = claims.map((claim) => claim.buyerId);
  const units = await unitsOfBuyers(dialect, tx, sale.id, buyerIds);
  // Only a buyer who has been here before can be repeating anything, and in a rush few have.
  const returning = claims.filter((claim) => units.has(claim.buyerId));
  const returningIds = returning.map((claim) => claim.id);
  const byClaim = await ordersByClaim(dialect, tx, returningIds);
  const byKey = await ordersByKey(dialect, tx, sale.id, returning);
  const rows: Cell[][] = [];
  const aliases: Cell[][] = [];

  function decide(claim: Claim): Order {
    const first = claim.key === null ? undefined : byKey.get(buyerKey(claim));
    if (first?.quantity === claim.quantity) {
      aliases.push([claim.id, first.id]);
      return first;
    }

    const buyerUnits = units.get(claim.buyerId) ?? 0;
    const refusal =
      (first && 'idempotency_key_reused') ??
      (claim.unitAmount === sale.terms.price.amount
        ? refuseByUnits(claim.quantity, buyerUnits, sale.terms.limitPerBuyer, availableOf(sale.counts))
        : 'price_changed');
    if (refusal) {
      // Stored so that it cannot win when redelivered, and without its key, which a refusal does not use up.
      const failed = failedOrder(sale, claim, now, refusal);
      rows.push(orderCells(failed, change.nextOrderNumber(), null));
      return failed;
    }

    const order = placedOrder(sale, claim, now);
    rows.push(orderCells(order, change.nextOrderNumber(), claim.key));
    change.append(placingEntry(claim, order));
    units.set(claim.buyerId, buyerUnits + claim.quantity);
    if (claim.key !== null) byKey.set(buyerKey(claim), order);
    return order;
  }

  const outcomes = claims.map((claim) => {
    const order = byClaim.get(claim.id) ?? decide(claim);
    byClaim.set(claim.id, order);
    return { claimId: claim.id, order };
  });

  if (rows.length > 0) await dialect.insertRows(tx, 'doorbuster_orders', ORDER_COLUMNS, rows);
  if (aliases.length > 0) {
    await dialect.insertRows(tx, 'doorbuster_order_aliases', { id: 'text', order_id: 'text' }, aliases);
  }
  return outcomes;
}
