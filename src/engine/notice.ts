import { isLike, type Order, type Outcome } from '../domain/order.js';

/** An order that differs from the last full one before it only in these. Nearly all in a batch do. */
type Short = [id: string, buyerId: string, quantity: number];

/** The outcomes of one sale's batch, as the writer tells them to other instances. */
export function writeNotice(outcomes: Outcome[]): string {
  let model: Order | undefined;
  const parts = outcomes.map((outcome): Outcome | Short => {
    const { claimId, order } = outcome;
    if (model && claimId === order.id && isLike(order, model)) return [order.id, order.buyerId, order.quantity];
    model = order;
    return outcome;
  });
  return JSON.stringify(parts);
}

export function readNotice(notice: string): Outcome[] {
  let model: Order;
  return (JSON.parse(notice) as (Outcome | Short)[]).map((part) => {
    if (!Array.isArray(part)) {
      model = part.order;
      return part;
    }
    const [id, buyerId, quantity] = part;
    return { claimId: id, order: { ...model, id, buyerId, quantity } };
  });
}
