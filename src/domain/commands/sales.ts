import { newDraw } from '../draw.js';
import { Refusal } from '../refusal.js';
import { availableOf, editTerms, MAX_STOCK, noSuchGroup, refuseLateDraw, type Sale, type Terms } from '../sale.js';
import { append, type Change, type Command, type Decision, type Rows, unchanged } from './command.js';

export class EditSale implements Command<Sale> {
  readonly actor = 'admin';
  /** For an edit that makes the sale a draw. */
  readonly draw = newDraw();

  constructor(
    readonly saleId: string,
    readonly edit: Partial<Terms>,
  ) {}

  decide(rows: Rows): Decision<Sale> | Refusal {
    const { sale, now } = rows;
    const { line, counts } = sale;
    const terms = editTerms(sale.terms, this.edit);
    if (terms instanceof Refusal) return terms;
    if (this.edit.groupId && !rows.hasGroup(this.edit.groupId)) return noSuchGroup(this.edit.groupId);
    if (line.draw?.closedAt && terms.startsAt !== sale.terms.startsAt) {
      return new Refusal('invalid_request', 'startsAt cannot change: the draw has been held. Pause the sale instead.');
    }
    if (JSON.stringify(terms) === JSON.stringify(sale.terms)) return unchanged(sale);

    const changes = [append({ type: 'sale.updated', terms })];
    if (terms.allocation !== sale.terms.allocation) {
      const hasBegun = line.places > 0 || line.draw?.closedAt || availableOf(counts) < counts.stock;
      const tooLate = hasBegun
        ? new Refusal('invalid_request', 'allocation cannot change once a sale has entries or orders.')
        : refuseLateDraw(terms, now);
      if (tooLate) return tooLate;
      changes.push({ kind: 'line', line: { ...line, draw: terms.allocation === 'draw' ? this.draw : null } });
    }
    return { result: sale, changes };
  }
}

export interface StockChange {
  delta: number;
  note: string | null;
  /** The digest of the Idempotency-Key. */
  key: string | null;
}

export class ChangeStock implements Command<Sale> {
  readonly actor = 'admin';

  constructor(
    readonly saleId: string,
    readonly change: StockChange,
  ) {}

  decide(rows: Rows): Decision<Sale> | Refusal {
    const { delta, note, key } = this.change;
    const { sale } = rows;
    const earlier = key === null ? undefined : rows.stockChange(key);
    if (earlier === delta) return unchanged(sale);
    if (earlier !== undefined) {
      return new Refusal('idempotency_key_reused', `This key changed the stock by ${earlier}. Use a new key.`);
    }
    const available = availableOf(sale.counts);
    if (available + delta < 0) {
      return new Refusal(
        'not_enough_stock',
        `Only ${available} units are available to remove. The rest are in orders.`,
      );
    }
    if (sale.counts.stock + delta > MAX_STOCK) {
      return new Refusal('invalid_request', `delta would take the stock over ${MAX_STOCK}.`);
    }
    const changes: Change[] = [append({ type: 'sale.stock_changed', delta, note, terms: sale.terms })];
    if (key !== null) changes.push({ kind: 'stockChange', key, delta });
    return { result: sale, changes };
  }
}
