import type { Order } from '../../domain/order.js';
import type { Sale } from '../../domain/sale.js';
import type { Catalog } from '../sync/catalog.js';

const MAX_REMEMBERED = 10_000;
/** A late payment can take a buyer back under the bound, so the ledger is asked again now and then. */
const REMEMBER_MS = 600_000;

/**
 * The buyers whom the ledger has refused for having too many orders. The gate does not know that bound, and would let
 * each of their clicks hold a unit that others are then told is sold.
 */
export class Barred {
  readonly #entries = new Map<string, { limitPerBuyer: number | undefined; until: number }>();

  constructor(private readonly catalog: Pick<Catalog, 'get'>) {}

  learnFrom({ reason, saleId, buyerId }: Order): void {
    if (reason !== 'too_many_orders') return;
    if (this.#entries.size === MAX_REMEMBERED) this.#entries.clear();
    const limitPerBuyer = this.catalog.get(saleId)?.terms.limitPerBuyer;
    this.#entries.set(`${saleId} ${buyerId}`, { limitPerBuyer, until: performance.now() + REMEMBER_MS });
  }

  /** The bound moves with the sale's limit. */
  has({ id, terms }: Sale, buyerId: string): boolean {
    const entry = this.#entries.size > 0 ? this.#entries.get(`${id} ${buyerId}`) : undefined;
    return entry?.limitPerBuyer === terms.limitPerBuyer && performance.now() < entry.until;
  }
}
