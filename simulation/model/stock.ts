// The model shares no code with the product. It is the rules of docs/, written for clarity and not for speed.

export interface ModelSale {
  id: string;
  stock: number;
  price: number;
  limit: number;
  holdMs: number;
  maxUnpaid: number | null;
  startsAt: number;
  endsAt: number | null;
  paused: boolean;
  hasShipping: boolean;
  isDeleted: boolean;
  draw: 'none' | 'open' | 'closed' | 'held';
  line: { buyer: string; quantity: number }[];
  /** What each buyer's joins have come to, oldest first. */
  joins: Map<string, ('in' | 'served' | 'out')[]>;
  orders: ModelOrder[];
}

export interface ModelOrder {
  id: string;
  sale: ModelSale;
  buyer: string;
  key: string | null;
  quantity: number;
  price: number;
  /** Null until shipping is chosen. */
  fee: number | null;
  status: 'held' | 'confirmed' | 'expired' | 'cancelled' | 'failed' | 'refunded';
  /** The units that it has now. */
  units: number;
  isUnpaid: boolean;
  endsAt: number;
  waitingSince: number | null;
  /** Of the payment that confirmed it. */
  kept: number;
  /** All that has gone back or is owed, of any payment. */
  back: number;
}

export interface JoinRequest {
  id: string;
  buyer: string;
  quantity: number;
  key: string | null;
  price: number;
}

const unitsIn = (orders: ModelOrder[]) => orders.reduce((sum, { units }) => sum + units, 0);
export const totalOf = ({ price, quantity, fee }: ModelOrder) => price * quantity + (fee ?? 0);

export class Stock {
  now = 0;
  readonly orders = new Map<string, ModelOrder>();
  /** The claims that got the order of an earlier one with their key. */
  readonly #aliases = new Map<string, ModelOrder>();
  readonly #byBuyer = new Map<string, ModelOrder[]>();
  readonly blocked = new Set<string>();

  constructor(readonly groupLimit: number | null) {}

  ordersOf(buyer: string, sale?: ModelSale): ModelOrder[] {
    return (this.#byBuyer.get(buyer) ?? []).filter((order) => order.sale === (sale ?? order.sale));
  }

  unitsOf(buyer: string, sale?: ModelSale): number {
    return unitsIn(this.ordersOf(buyer, sale));
  }

  available(sale: ModelSale): number {
    return sale.stock - unitsIn(sale.orders);
  }

  /** Null while it sells. */
  shutBy(sale: ModelSale): string | null {
    if (sale.endsAt !== null && this.now >= sale.endsAt) return 'ended';
    if (this.now < sale.startsAt) return 'not_started';
    return sale.paused ? 'paused' : null;
  }

  fits(sale: ModelSale, buyer: string, quantity: number): boolean {
    const isLineFirst = sale.line.length > 0 || sale.draw === 'open' || sale.draw === 'closed';
    return !sale.isDeleted && !isLineFirst && quantity <= Math.min(this.#allowance(sale, buyer), this.available(sale));
  }

  record(sale: ModelSale, wish: JoinRequest): ModelOrder {
    const { id, buyer, quantity, key, price } = wish;
    const known = this.orders.get(id) ?? this.#aliases.get(id);
    if (known) return known;
    const first = key === null ? undefined : this.ordersOf(buyer, sale).find((order) => order.key === key);
    if (first?.quantity === quantity) {
      this.#aliases.set(id, first);
      return first;
    }
    return this.#add(
      sale,
      wish,
      !first && !this.#owes(sale, buyer) && price === sale.price && this.fits(sale, buyer, quantity),
    );
  }

  end(order: ModelOrder, status: 'expired' | 'cancelled', isUnpaid: boolean): void {
    Object.assign(order, { status, isUnpaid, units: 0, waitingSince: null });
  }

  confirm(order: ModelOrder): void {
    Object.assign(order, {
      status: 'confirmed',
      isUnpaid: false,
      units: order.quantity,
      waitingSince: null,
      kept: totalOf(order),
    });
  }

  join(sale: ModelSale, buyer: string, quantity: number): void {
    const joins = sale.joins.get(buyer) ?? [];
    const isOpen =
      sale.draw === 'open' || sale.draw === 'closed'
        ? this.shutBy(sale) === 'not_started' && sale.draw === 'open' && !sale.paused
        : this.shutBy(sale) === null && (sale.line.length > 0 || this.available(sale) === 0);
    if (!isOpen || joins.at(-1) === 'in' || joins.length === 10) return;
    if (this.#isBarred(sale, buyer) || quantity > this.#allowance(sale, buyer)) return;
    sale.line.push({ buyer, quantity });
    sale.joins.set(buyer, [...joins, 'in']);
  }

  leave(sale: ModelSale, buyer: string): void {
    if (sale.draw !== 'closed' && sale.joins.get(buyer)?.at(-1) === 'in') this.#takeOut(sale, buyer, 'out');
  }

  /** The product makes up the ids of these orders, so they are taken from it. */
  serve(sale: ModelSale, newIds: string[]): void {
    const isDrawn = sale.draw === 'none' || sale.draw === 'held';
    for (
      let front = sale.line[0];
      front && isDrawn && !this.shutBy(sale) && this.available(sale) > 0;
      front = sale.line[0]
    ) {
      const { buyer } = front;
      const quantity = Math.min(front.quantity, this.#allowance(sale, buyer), this.available(sale));
      const isServed = quantity > 0 && !this.#isBarred(sale, buyer);
      this.#takeOut(sale, buyer, isServed ? 'served' : 'out');
      if (isServed)
        this.#add(sale, { id: newIds.shift() ?? 'not served', buyer, quantity, key: null, price: sale.price }, true);
    }
  }

  #takeOut(sale: ModelSale, buyer: string, end: 'served' | 'out'): void {
    sale.line = sale.line.filter((place) => place.buyer !== buyer);
    sale.joins.get(buyer)?.splice(-1, 1, end);
  }

  #allowance(sale: ModelSale, buyer: string): number {
    return Math.min(sale.limit - this.unitsOf(buyer, sale), (this.groupLimit ?? Infinity) - this.unitsOf(buyer));
  }

  #owes(sale: ModelSale, buyer: string): boolean {
    return this.ordersOf(buyer, sale).filter(({ isUnpaid }) => isUnpaid).length >= (sale.maxUnpaid ?? Infinity);
  }

  #isBarred(sale: ModelSale, buyer: string): boolean {
    return this.blocked.has(buyer) || this.#owes(sale, buyer);
  }

  #add(sale: ModelSale, { id, buyer, quantity, key, price }: JoinRequest, wins: boolean): ModelOrder {
    const won = price === 0 && !sale.hasShipping ? 'confirmed' : 'held';
    const order: ModelOrder = {
      id,
      sale,
      buyer,
      key: wins ? key : null,
      quantity,
      price,
      fee: null,
      status: wins ? won : 'failed',
      units: wins ? quantity : 0,
      isUnpaid: false,
      endsAt: this.now + sale.holdMs,
      waitingSince: null,
      kept: 0,
      back: 0,
    };
    this.orders.set(id, order);
    this.#byBuyer.set(buyer, [...this.ordersOf(buyer), order]);
    if (wins) sale.orders.push(order);
    return order;
  }
}
