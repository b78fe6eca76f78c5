import { type CompiledQuery, sql } from 'kysely';
import { type Place, UNDRAWN } from '../../domain/line.js';
import { addTo } from '../../domain/page.js';
import type { Loader, Source } from '../commit/loader.js';
import type { Edited, Writes } from '../commit/writes.js';
import type { Dialect } from '../dialects/dialect.js';
import type { PlaceRow } from '../tables.js';
import { fromPlaces, toPlace, toPlaceRow } from './line-rows.js';

/** The places of one line that a batch has read, with its changes to them. */
export class LineBatch {
  readonly #places = new Map<number, Edited<PlaceRow> & { place: Place }>();
  readonly #numbersOfBuyer = new Map<string, number[]>();
  /** Keyed by the place after which a page starts. */
  readonly #pages: Source;
  /** The stored places that were waiting when they were read, in order. */
  readonly #front: number[] = [];
  #isFrontWhole = false;
  /** Those that this batch has given out. They come after all that are stored. */
  readonly #added: number[] = [];
  /** How many of `#front` and then `#added` are known to wait no longer. */
  #gone = 0;
  readonly #undealt: Source;
  #firstUndealt: number | undefined;
  readonly #deals: CompiledQuery[] = [];

  constructor(
    private readonly dialect: Dialect,
    loader: Loader,
    private readonly saleId: string,
    /** How many places to read at a time from the front. */
    pageSize: () => number,
    private readonly wantBuyer: (buyerId: string) => void,
  ) {
    let limit = 0;
    this.#pages = loader.source<PlaceRow>(
      ([after]) => {
        // A line in which many are passed over needs ever longer pages.
        limit = Math.max(pageSize(), 2 * limit);
        return sql`select * ${fromPlaces(dialect, saleId, 'waiting')} and place > ${Number(after)}
          order by place limit ${sql.lit(limit)}`;
      },
      (rows) => this.#takePage(rows, rows.length < limit),
    );
    this.#undealt = loader.source<{ place: number }>(
      () =>
        sql`select place from doorbuster_line where sale_id = ${saleId} and place > ${UNDRAWN} order by place limit 1`,
      ([row]) => {
        this.#firstUndealt = row && row.place - UNDRAWN;
      },
    );
  }

  take(row: PlaceRow): void {
    if (!this.#places.has(row.place)) this.#add(toPlace(row), row, row);
  }

  ofBuyer(buyerId: string): Place[] {
    const numbers = this.#numbersOfBuyer.get(buyerId) ?? [];
    return numbers.map((number) => this.#at(number) as Place).sort((a, b) => b.place - a.place);
  }

  firstWaiting(): Place | undefined {
    for (; ; this.#gone++) {
      const beyondFront = this.#gone - this.#front.length;
      if (beyondFront >= 0 && !this.#isFrontWhole) {
        this.#pages.need(String(this.#front.at(-1) ?? 0));
        return undefined;
      }
      const place = this.#at(this.#front[this.#gone] ?? this.#added[beyondFront]);
      if (!place || place.status === 'waiting') return place;
    }
  }

  firstUndealt(): number | undefined {
    this.#undealt.need('');
    return this.#firstUndealt;
  }

  put(place: Place): void {
    const known = this.#places.get(place.place);
    if (known) {
      known.place = place;
      known.after = toPlaceRow(this.saleId, place, known.after.first_place);
    } else {
      this.#add(place, undefined, toPlaceRow(this.saleId, place));
      this.#added.push(place.place);
    }
  }

  /** The rest of the batch does not see these places. Nothing is decided by them until a later one ends the draw. */
  deal(firstTicket: number, places: number[]): void {
    const { db, nth } = this.dialect;
    const first = UNDRAWN + firstTicket;
    const isDealt = sql`sale_id = ${this.saleId} and place >= ${first} and place < ${first + places.length}`;
    const place = nth(places, sql`ticket - ${firstTicket - 1}`);
    this.#deals.push(
      sql`delete from doorbuster_line where ${isDealt} and status = 'left'`.compile(db),
      sql`update doorbuster_line set place = ${place}, status = 'waiting' where ${isDealt}`.compile(db),
    );
  }

  write(writes: Writes): void {
    writes.save('doorbuster_line', 'place', this.#places.values(), this.saleId);
    writes.queries.push(...this.#deals);
  }

  #takePage(rows: PlaceRow[], isLast: boolean): void {
    this.#isFrontWhole = isLast;
    for (const row of rows) {
      this.take(row);
      this.#front.push(row.place);
      this.wantBuyer(row.buyer_id);
    }
  }

  #at(number: number | undefined): Place | undefined {
    return number === undefined ? undefined : this.#places.get(number)?.place;
  }

  #add(place: Place, before: PlaceRow | undefined, after: PlaceRow): void {
    this.#places.set(place.place, { place, before, after });
    addTo(this.#numbersOfBuyer, place.buyerId, place.place);
  }
}
