import { newDraw } from '../domain/draw.js';
import { Refusal } from '../domain/refusal.js';
import { availableOf, editTerms, MAX_STOCK, type NewSale, refuseLateDraw, START, type Terms } from '../domain/sale.js';
import { Change } from './change.js';
import type { Dialect } from './dialects/dialect.js';
import { refuseUnknownGroup } from './groups.js';
import type { Db, SaleRow } from './tables.js';

export interface StockChange {
  delta: number;
  note: string | null;
  /** The digest of the Idempotency-Key. */
  key: string | null;
}

export async function insertSale(
  dialect: Dialect,
  tx: Db,
  { id, uid, shards, terms, stock }: NewSale & { uid: string },
  now: number,
): Promise<Change> {
  const row: SaleRow = {
    id,
    uid,
    shards,
    stock: 0,
    held: 0,
    sold: 0,
    ...START,
    order_count: 0,
    created_at: now,
    changed_at: now,
    terms: JSON.stringify(terms),
    line: JSON.stringify({ size: 0, places: 0, draw: terms.allocation === 'draw' ? newDraw() : null }),
    group_id: terms.groupId,
    grouped_at: 0,
  };
  await tx.insertInto('doorbuster_sales').values(row).execute();
  const change = new Change(dialect, tx, row, now);
  change.append({ type: 'sale.created', terms, stock });
  return change;
}

export async function editSale(change: Change, edit: Partial<Terms>): Promise<Refusal | undefined> {
  const { sale, tx, now } = change;
  const terms = editTerms(sale.terms, edit);
  if (terms instanceof Refusal) return terms;
  const refusal = await refuseUnknownGroup(tx, edit.groupId);
  if (refusal) return refusal;
  if (sale.line.draw?.closedAt && terms.startsAt !== sale.terms.startsAt) {
    return new Refusal('invalid_request', 'startsAt cannot change: the draw has been held. Pause the sale instead.');
  }
  if (terms.allocation !== sale.terms.allocation) {
    const hasBegun = sale.line.places > 0 || sale.line.draw?.closedAt || availableOf(sale.counts) < sale.counts.stock;
    const tooLate = hasBegun
      ? new Refusal('invalid_request', 'allocation cannot change once a sale has entries or orders.')
      : refuseLateDraw(terms, now);
    if (tooLate) return tooLate;
    sale.line.draw = terms.allocation === 'draw' ? newDraw() : null;
  }
  if (JSON.stringify(terms) !== JSON.stringify(change.sale.terms)) change.append({ type: 'sale.updated', terms });
  return undefined;
}

export async function changeStock(change: Change, { delta, note, key }: StockChange): Promise<Refusal | undefined> {
  const { tx, sale } = change;
  if (key !== null) {
    const earlier = await tx
      .selectFrom('doorbuster_stock_changes')
      .select('delta')
      .where('sale_id', '=', sale.id)
      .where('request_key', '=', key)
      .executeTakeFirst();
    if (earlier?.delta === delta) return undefined;
    if (earlier) {
      return new Refusal('idempotency_key_reused', `This key changed the stock by ${earlier.delta}. Use a new key.`);
    }
  }

  const available = availableOf(sale.counts);
  if (available + delta < 0) {
    return new Refusal('not_enough_stock', `Only ${available} units are available to remove. The rest are in orders.`);
  }
  if (sale.counts.stock + delta > MAX_STOCK) {
    return new Refusal('invalid_request', `delta would take the stock over ${MAX_STOCK}.`);
  }

  if (key !== null) {
    await tx.insertInto('doorbuster_stock_changes').values({ sale_id: sale.id, request_key: key, delta }).execute();
  }
  change.append({ type: 'sale.stock_changed', delta, note, terms: sale.terms });
  return undefined;
}
