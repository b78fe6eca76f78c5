import type { OwnPlace } from '../domain/line.js';
import { type Page, type PageQuery, pageOf } from '../domain/page.js';
import { NO_SUCH_SALE, type Refusal } from '../domain/refusal.js';
import { isShown, oldestFirst, type Sale } from '../domain/sale.js';
import { allowanceIn, type PlaceInSale, type Standing } from '../domain/standing.js';
import type { Parts } from './parts.js';

const hasLine = ({ terms, line }: Sale) => terms.waitlist || line.draw !== null || line.places > 0;

/** Tells buyers where they stand, from reads that the whole crowd shares. */
export class Standings {
  constructor(private readonly parts: Pick<Parts, 'ledger' | 'catalog'>) {}

  async get(sale: Sale, buyerId: string): Promise<Standing | Refusal> {
    const { catalog, ledger } = this.parts;
    const members = isShown(sale) ? catalog.membersWith(sale) : [sale];
    const query = { buyerId, saleIds: members.map(({ id }) => id) };
    // In this order, so that a place that has been served never comes without its order.
    const places = members.some(hasLine) ? await ledger.crowd.places.ask(query, 'in some sales') : [];
    const { orders, tallies } = await ledger.crowd.holdings.ask(query);
    if (!isShown(sale) && orders.length === 0) return NO_SUCH_SALE;
    return { sale, orders, places: this.#shown(places), ...allowanceIn(sale, catalog.groupOf(sale), tallies) };
  }

  /** Over all sales. The cursor is a sale's uid. */
  async listPlaces(buyerId: string, { limit, after = '' }: PageQuery): Promise<Page<PlaceInSale>> {
    const places = this.#shown(await this.parts.ledger.crowd.places.ask({ buyerId }));
    return pageOf(
      places.filter(({ sale }) => sale.uid > after),
      limit,
      (place) => place,
      ({ sale }) => sale.uid,
    );
  }

  #shown(places: OwnPlace[]): PlaceInSale[] {
    const shown = places.flatMap((place) => {
      const sale = this.parts.catalog.get(place.saleId);
      return sale && isShown(sale) ? { place, sale } : [];
    });
    return shown.sort((a, b) => oldestFirst(a.sale, b.sale));
  }
}
