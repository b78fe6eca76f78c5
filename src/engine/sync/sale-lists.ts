import { groupBy } from '../../domain/page.js';
import { oldestFirst, type Sale } from '../../domain/sale.js';

/** The lists hold slots and not sales, so that a commit replaces the sale in its slot and no list has to be rebuilt. */
export interface Slot {
  sale: Sale;
}

const HOUR_MS = 3_600_000;

/** The catalog's sales in lists, each oldest first. They hold until a sale is added, or a term that they go by changes. */
export class SaleLists {
  readonly all: Slot[];
  readonly tests: Slot[];
  readonly withCheckout: Slot[];
  #bySku: Map<string | null, Slot[]> | undefined;
  #recent = { slots: [] as Slot[], from: Infinity };

  constructor(slots: Iterable<Slot>) {
    this.all = [...slots].sort((a, b) => oldestFirst(a.sale, b.sale));
    this.tests = this.all.filter(({ sale }) => sale.terms.test);
    this.withCheckout = this.all.filter(({ sale }) => sale.terms.checkoutUrl !== null);
  }

  static isChangedBy({ terms: before }: Sale, { terms: after }: Sale): boolean {
    return before.endsAt !== after.endsAt || before.sku !== after.sku || before.checkoutUrl !== after.checkoutUrl;
  }

  withSkus(skus: string[]): Slot[] {
    this.#bySku ??= groupBy(this.all, ({ sale }) => sale.terms.sku);
    const slots = [...new Set(skus)].flatMap((sku) => this.#bySku?.get(sku) ?? []);
    return slots.sort((a, b) => oldestFirst(a.sale, b.sale));
  }

  /** Those that have not ended, and some that have just done so. */
  recent(now: number): Slot[] {
    if (now < this.#recent.from || now > this.#recent.from + HOUR_MS) {
      const slots = this.all.filter(({ sale }) => (sale.terms.endsAt ?? Infinity) > now - 1000);
      this.#recent = { slots, from: now - 1000 };
    }
    return this.#recent.slots;
  }
}
