import { type ModelOrder, type Stock, totalOf } from './stock.js';

export const GRACE_MS = 1000;

/** A way to pay that was given to a buyer. */
export interface Link {
  id: string;
  order: ModelOrder;
  amount: number;
  state: 'open' | 'closed' | 'paid';
  isSilent: boolean;
  dispute?: 'open' | 'won' | 'lost';
}

export interface RefundRequest {
  quantity?: number | undefined;
  amount?: number | undefined;
  restock: boolean;
  key: string;
}

/** Holds, payments and refunds. */
export class Money {
  readonly links: Link[] = [];
  /** The link through which an order was confirmed. */
  readonly paidBy = new Map<ModelOrder, Link>();
  readonly #payments = new Map<ModelOrder, number>();
  readonly #references = new Set<string>();
  readonly #refundKeys = new Set<string>();

  constructor(private readonly stock: Stock) {}

  /** A wait for a way to pay is given back, with three seconds in which to hear of its end. */
  endOf({ endsAt, waitingSince }: ModelOrder): number {
    return waitingSince === null ? endsAt : endsAt + this.stock.now - waitingSince + 3000;
  }

  canPay(order: ModelOrder): boolean {
    return (
      order.status === 'held' &&
      this.endOf(order) > this.stock.now &&
      totalOf(order) > 0 &&
      (this.#payments.get(order) ?? 0) < 20
    );
  }

  endWait(order: ModelOrder): void {
    order.endsAt = this.endOf(order);
    order.waitingSince = null;
  }

  open(order: ModelOrder, id: string): void {
    if (!this.canPay(order) || (order.sale.hasShipping && order.fee === null)) return;
    this.endWait(order);
    this.#count(order);
    this.links.push({ id, order, amount: totalOf(order), state: 'open', isSilent: false });
  }

  /** A free order is confirmed once nothing is left to choose. */
  choose(order: ModelOrder, fee: number | undefined): void {
    if (order.status !== 'held') return;
    order.fee = fee ?? order.fee;
    const isComplete = !order.sale.hasShipping || order.fee !== null;
    if (isComplete && totalOf(order) === 0 && this.endOf(order) > this.stock.now) this.stock.confirm(order);
  }

  expire(order: ModelOrder): void {
    const mayBePaid = this.links.some((link) => link.order === order && link.state === 'open' && !link.isSilent);
    if (order.status === 'held' && this.endOf(order) <= this.stock.now && !mayBePaid)
      this.stock.end(order, 'expired', true);
  }

  notice(link: Link): void {
    if (link.state === 'paid') return;
    link.state = 'paid';
    if (this.#receive(link.order, link.amount)) this.paidBy.set(link.order, link);
  }

  /** Money that the shop took. A reference counts once, for whichever order. */
  confirm(order: ModelOrder, reference: string, amount: number): void {
    if (this.#references.has(reference) || amount === 0) return;
    this.#references.add(reference);
    this.#count(order);
    this.#receive(order, amount);
  }

  refund(order: ModelOrder, wish: RefundRequest): void {
    if (this.#refundKeys.has(wish.key) || (order.status !== 'confirmed' && order.status !== 'refunded')) return;
    const dispute = this.paidBy.get(order)?.dispute;
    const kept = dispute === 'lost' ? 0 : order.kept;
    const quantity = wish.quantity ?? (wish.amount === undefined ? order.units : 0);
    const amount = wish.amount ?? (wish.quantity === undefined ? kept : Math.min(kept, quantity * order.price));
    if (quantity > order.units || amount > kept || quantity + amount === 0 || (dispute === 'open' && amount > 0))
      return;
    this.#refundKeys.add(wish.key);
    this.giveBack(order, quantity, amount);
    if (!wish.restock) order.sale.stock -= quantity;
  }

  giveBack(order: ModelOrder, quantity: number, amount: number): void {
    order.units -= quantity;
    order.kept -= amount;
    order.back += amount;
    if (order.units === 0) order.status = 'refunded';
  }

  #count(order: ModelOrder): void {
    this.#payments.set(order, (this.#payments.get(order) ?? 0) + 1);
  }

  /** Money confirms its order, or goes back. */
  #receive(order: ModelOrder, amount: number): boolean {
    const { status, sale, buyer, quantity } = order;
    const confirms =
      amount === totalOf(order) &&
      (status === 'held' || (status === 'expired' && this.stock.fits(sale, buyer, quantity)));
    if (confirms) this.stock.confirm(order);
    else order.back += amount;
    return confirms;
  }
}
