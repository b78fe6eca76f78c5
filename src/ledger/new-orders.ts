import type { Actor } from '../domain/journal.js';
import { type Claim, failedOrder, type Order, placedOrder } from '../domain/order.js';
import type { RefusalCode } from '../domain/refusal.js';
import type { Change } from './change.js';
import type { Cell, Columns } from './dialects/dialect.js';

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

/** The orders that one change makes, inserted together. */
export class NewOrders {
  readonly #rows: Cell[][] = [];

  constructor(private readonly change: Change) {}

  place(claim: Claim, actor?: Actor): Order {
    const { change } = this;
    const { id: orderId, buyerId, quantity, unitAmount, key } = claim;
    const order = placedOrder(change.sale, claim, change.now);
    this.#rows.push(orderCells(order, change.nextOrderNumber(), key));
    const type = order.status === 'held' ? 'order.held' : 'order.confirmed';
    change.append({ type, orderId, buyerId, quantity, unitAmount, from: 'queued', key: key ?? undefined, actor });
    return order;
  }

  /** Stored so that it cannot win when redelivered, and without its key, which a refusal does not use up. */
  fail(claim: Claim, reason: RefusalCode): Order {
    const order = failedOrder(this.change.sale, claim, this.change.now, reason);
    this.#rows.push(orderCells(order, this.change.nextOrderNumber(), null));
    return order;
  }

  async insert(): Promise<void> {
    const { dialect, tx } = this.change;
    if (this.#rows.length > 0) await dialect.insertRows(tx, 'doorbuster_orders', ORDER_COLUMNS, this.#rows);
  }
}
