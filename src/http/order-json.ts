import { isLike, type Order } from '../domain/order.js';
import { viewOrder } from './schemas/order.js';

let model: Order | undefined;
let shared = '';

/** The order's view as JSON. Writing that out was a tenth of a purchase, so what a batch shares is written once. */
export function orderJson(order: Order): string {
  if (!model || order.saleId !== model.saleId || order.quantity !== model.quantity || !isLike(order, model)) {
    const { id: _id, buyerId: _buyerId, ...rest } = viewOrder(order);
    model = order;
    shared = JSON.stringify(rest).slice(1);
  }
  return `{"id":"${order.id}","buyerId":${JSON.stringify(order.buyerId)},${shared}`;
}
