import { sql } from 'kysely';
import { MAX_COMMIT_ENTRIES } from '../../domain/journal.js';
import type { OwnPlace } from '../../domain/line.js';
import { groupBy } from '../../domain/page.js';
import type { Line } from '../../domain/sale.js';
import type { Dialect } from '../dialects/dialect.js';
import { type BuyerQuery, saleIdsOf } from '../orders/holdings.js';
import type { Reads } from '../reads.js';
import type { PlaceRow } from '../tables.js';
import { fromPlaces, selectPlacesOf, toPlace } from './line-rows.js';

const MAX_LINES_REMEMBERED = 1000;

/** Gives a place its position. */
type Finder = (place: OwnPlace) => OwnPlace;

/** A line at one instant. */
interface LineRow {
  id: string;
  uid: string;
  seq: number;
  line: string;
  /** The first place that is waiting. */
  front: number | null;
}

/** The places whose buyers had left by journal number `seq`, and perhaps some more, in order. */
interface Gaps {
  seq: number;
  places: number[];
}

function countBelow(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Finds how far buyers are from the front. Places are numbered in the order of serving, so only those who have left
 * need counting. They are kept in memory, and the sale's row tells whether any is missing: of the places from the
 * front on, all that are not waiting have been left.
 */
export class Positions {
  /** By the sale's uid, the latest to be used last. */
  readonly #gaps = new Map<string, Gaps>();

  constructor(
    private readonly dialect: Dialect,
    private readonly read: Reads,
  ) {}

  /** Each buyer's latest place in each line. Calls must not overlap. */
  async placesOf(queries: BuyerQuery[]): Promise<OwnPlace[][]> {
    const buyerIds = queries.map(({ buyerId }) => buyerId);
    const { rows } = await selectPlacesOf(this.dialect, saleIdsOf(queries), buyerIds).execute(this.dialect.db);
    const finders = await this.#findersFor(rows.flatMap((row) => (row.status === 'waiting' ? row.sale_id : [])));
    const byBuyer = groupBy(
      rows.sort((a, b) => a.place - b.place),
      (row) => row.buyer_id,
    );
    return queries.map(({ buyerId, saleIds }) => {
      const own = (byBuyer.get(buyerId) ?? []).filter((row) => saleIds?.includes(row.sale_id) ?? true);
      const latest = new Map(own.map((row) => [row.sale_id, row]));
      return Array.from(latest, ([saleId, row]) => {
        const place = { ...toPlace(row), saleId, position: null };
        return finders.get(saleId)?.(place) ?? place;
      });
    });
  }

  async #findersFor(saleIds: string[]): Promise<Map<string, Finder>> {
    const { byIndex, db, oneOf } = this.dialect;
    const finders = new Map<string, Finder>();
    if (saleIds.length === 0) return finders;
    const front = sql`select place from doorbuster_line ${byIndex('doorbuster_line_status')}
      where sale_id = s.id and status = 'waiting' order by place limit 1`;
    const select = sql<LineRow>`select id, uid, seq, line, (${front}) as front
      from doorbuster_sales s where ${oneOf('id', [...new Set(saleIds)])}`;
    for (const line of (await select.execute(db)).rows) finders.set(line.id, await this.#finderFor(line));
    return finders;
  }

  async #finderFor(row: LineRow): Promise<Finder> {
    const line: Line = JSON.parse(row.line);
    // A place that has been dealt has no position until all have been.
    const isUndrawn = line.draw?.drawnAt === null;
    const front = row.front ?? Infinity;
    const gaps = isUndrawn || row.front === null ? [] : await this.#gapsFrom(front, row, line);
    const passedGaps = countBelow(gaps, front);
    return (place) => {
      if (place.status !== 'waiting') return place;
      if (isUndrawn) return { ...place, status: 'entered' };
      const gapsAhead = countBelow(gaps, place.place) - passedGaps;
      return { ...place, position: place.place <= front ? 1 : place.place - front - gapsAhead + 1 };
    };
  }

  async #gapsFrom(front: number, { id, uid, seq }: LineRow, line: Line): Promise<number[]> {
    const expected = line.places - front + 1 - line.size;
    if (expected === 0) return [];
    const lacking = (places: number[]) => expected - (places.length - countBelow(places, front));
    const known = this.#gaps.get(uid);
    let places = known?.places ?? [];
    const isRecent = known && seq - known.seq <= MAX_COMMIT_ENTRIES;
    if (isRecent && lacking(places) > 0) places = await this.#withLatest(id, known);
    // More than expected were known before this read only if the database has been restored.
    if (lacking(places) > 0 || lacking(known?.places ?? []) < 0) places = await this.#readAll(id, front);

    this.#gaps.delete(uid);
    if (this.#gaps.size === MAX_LINES_REMEMBERED) this.#gaps.delete(this.#gaps.keys().next().value as string);
    this.#gaps.set(uid, { seq, places });
    return places;
  }

  async #withLatest(saleId: string, known: Gaps): Promise<number[]> {
    const entries = (await this.read.commitsAfter(saleId, known.seq)).flatMap((commit) => commit.entries);
    const buyerIds = entries.flatMap((entry) => (entry.type === 'line.left' ? entry.buyerId : []));
    if (buyerIds.length === 0) return known.places;
    const { rows } = await selectPlacesOf(this.dialect, [saleId], buyerIds).execute(this.dialect.db);
    const isNew = ({ place, status }: PlaceRow) =>
      status === 'left' && known.places[countBelow(known.places, place)] !== place;
    return known.places.concat(rows.filter(isNew).map(({ place }) => place)).sort((a, b) => a - b);
  }

  async #readAll(saleId: string, front: number): Promise<number[]> {
    const select = sql<{ place: number }>`select place ${fromPlaces(this.dialect, saleId, 'left')}
      and place > ${front} order by place`;
    return (await select.execute(this.dialect.db)).rows.map(({ place }) => place);
  }
}
