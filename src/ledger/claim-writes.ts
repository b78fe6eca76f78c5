import { refuseByUnits } from '../domain/decision.js';
import { refuseByLine } from '../domain/line.js';
import { buyerKey, type Claim, type Order, type Outcome } from '../domain/order.js';
import { availableOf } from '../domain/sale.js';
import type { Change } from './change.js';
import type { Cell } from './dialects/dialect.js';
import { Limits } from './limits.js';
import { NewOrders } from './new-orders.js';
import { ordersByClaim, ordersByKey, type UnitsRow } from './order-lookups.js';

/**
 * Decides a batch of claims in order, trusting nothing that the gate checked about stock or limit. A claim that
 * comes again gets the answer that it got before.
 */
export async function recordClaims(change: Change, claims: Claim[], units: UnitsRow[]): Promise<Outcome[]> {
  const { dialect, tx, sale } = change;
  const limits = await Limits.of(
    change,
    claims.map((claim) => claim.buyerId),
    units,
  );
  // Only a buyer who has been here before can be repeating anything, and in a rush few have.
  const returning = claims.filter((claim) => limits.knows(claim.buyerId));
  const byClaim = await ordersByClaim(
    dialect,
    tx,
    returning.map((claim) => claim.id),
  );
  const byKey = await ordersByKey(dialect, tx, sale.id, returning);
  const orders = new NewOrders(change);
  const aliases: Cell[][] = [];

  function decide(claim: Claim): Order {
    const first = claim.key === null ? undefined : byKey.get(buyerKey(claim));
    if (first?.quantity === claim.quantity) {
      aliases.push([claim.id, first.id]);
      return first;
    }
    const refusal =
      (first && 'idempotency_key_reused') ??
      (claim.unitAmount === sale.terms.price.amount
        ? (refuseByUnits(claim.quantity, limits.allowance(claim.buyerId), availableOf(sale.counts)) ??
          refuseByLine(sale))
        : 'price_changed');
    if (refusal) return orders.fail(claim, refusal);
    const order = orders.place(claim);
    limits.take(claim.buyerId, claim.quantity);
    if (claim.key !== null) byKey.set(buyerKey(claim), order);
    return order;
  }

  const outcomes = claims.map((claim) => {
    const order = byClaim.get(claim.id) ?? decide(claim);
    byClaim.set(claim.id, order);
    return { claimId: claim.id, order };
  });
  await orders.insert();
  if (aliases.length > 0)
    await dialect.insertRows(tx, 'doorbuster_order_aliases', { id: 'text', order_id: 'text' }, aliases);
  return outcomes;
}
