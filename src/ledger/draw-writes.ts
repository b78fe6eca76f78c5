import { type SqlBool, sql } from 'kysely';
import { isDealing, isDrawDue, UNDRAWN } from '../domain/line.js';
import type { Change } from './change.js';
import { lineOf } from './line-rows.js';

const DEALT_AT_ONCE = 10_000;

/** The outcome of a draw, which follows from its seed and the entries that it had at `closedAt`. */
export interface Deal {
  closedAt: number;
  /** By ticket. */
  places: Int32Array;
}

/**
 * Takes a draw one step on: closes its entries, or deals some of them their places. The last step makes them a
 * waitlist like any other. Short steps leave the database to other sales, and any worker can take the next one.
 */
export async function advanceDraw(change: Change, deal: Deal | undefined): Promise<void> {
  const { dialect, tx, sale, now } = change;
  const { draw, size } = sale.line;
  if (!draw || !isDrawDue(sale, now)) return;
  if (!isDealing(sale)) draw.closedAt = now;
  // A database that was restored may have closed again, on other entries.
  if (deal?.closedAt !== draw.closedAt) return;

  const next = await lineOf(tx, sale.id)
    .select('place')
    .where('place', '>', UNDRAWN)
    .orderBy('place')
    .limit(1)
    .executeTakeFirst();
  if (next) {
    const first = next.place - UNDRAWN;
    const places = [...deal.places.subarray(first, first + DEALT_AT_ONCE)];
    const isNext = sql<SqlBool>`sale_id = ${sale.id} and place >= ${next.place} and place < ${next.place + DEALT_AT_ONCE}`;
    await tx.deleteFrom('doorbuster_line').where(isNext).where('status', '=', 'left').execute();
    await tx
      .updateTable('doorbuster_line')
      .set({ place: dialect.nth(places, sql`ticket - ${first - 1}`), status: 'waiting' })
      .where(isNext)
      .execute();
    if (first + DEALT_AT_ONCE < deal.places.length) return;
  }
  sale.line = { size, places: size, draw: { ...draw, drawnAt: now, entrants: size } };
  change.append({ type: 'sale.drawn', terms: sale.terms });
}
