import { sql } from 'kysely';
import { MAX_COMMIT_ENTRIES } from '../../domain/journal.js';
import type { Place, Standing } from '../../domain/line.js';
import { groupBy } from '../../domain/page.js';
import type { Line } from '../../domain/sale.js';
import type { Dialect } from '../dialects/dialect.js';
import type { Reads } from '../reads.js';
import type { PlaceRow } from '../tables.js';
import { fromPlaces, selectPlacesOf, toPlace } from './line-rows.js';

const MAX_LINES_REMEMBERED = 1000;

export interface PlaceQuery {
  saleId: string;
  buyerId: string;
}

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

  /** Each buyer's latest place. Calls must not overlap. */
  async standingsOf(queries: PlaceQuery[]): Promise<(Standing | undefined)[]> {
    const { dialect } = this;
    const saleIds = [...new Set(queries.map(({ saleId }) => saleId))];
    const buyerIds = queries.map(({ buyerId }) => buyerId);
    const front = sql`select place from doorbuster_line ${dialect.byIndex('doorbuster_line_status')}
      where sale_id = s.id and status = 'waiting' order by place limit 1`;
    const selectLines = sql`select id, uid, seq, line, (${front}) as front
      from doorbuster_sales s where ${dialect.oneOf('id', saleIds)}`;
    const selects = [selectPlacesOf(dialect, saleIds, buyerIds), selectLines].map((query) => query.compile(dialect.db));
    const [places, lines] = (await dialect.send(dialect.db, selects)) as [PlaceRow[], LineRow[]];

    const finders = new Map<string, (place: Place) => Standing>();
    for (const line of lines) finders.set(line.id, await this.#finderFor(line));
    const byBuyer = groupBy(
      places.sort((a, b) => b.place - a.place),
      (row) => row.buyer_id,
    );
    return queries.map(({ saleId, buyerId }) => {
      const latest = byBuyer.get(buyerId)?.find((row) => row.sale_id === saleId);
      return latest && finders.get(saleId)?.(toPlace(latest));
    });
  }

  async #finderFor(row: LineRow): Promise<(place: Place) => Standing> {
    const line: Line = JSON.parse(row.line);
    // A place that has been dealt has no position until all have been.
    const isUndrawn = line.draw?.drawnAt === null;
    const front = row.front ?? Infinity;
    const gaps = isUndrawn || row.front === null ? [] : await this.#gapsFrom(front, row, line);
    const passedGaps = countBelow(gaps, front);
    return (place) => {
      if (place.status !== 'waiting') return { ...place, position: null };
      if (isUndrawn) return { ...place, status: 'entered', position: null };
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
