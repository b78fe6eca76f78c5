import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { Entries } from '../../domain/draw.js';
import type { Place } from '../../domain/line.js';
import { type Page, type PageQuery, pageOf } from '../../domain/page.js';
import type { Dialect } from '../dialects/dialect.js';
import { lineOf, placesOfBuyers } from '../line-rows.js';
import { type Db, toPlace } from '../tables.js';

const ENTRIES_A_READ = 10_000;

const count = sql<number>`count(*)`.as('count');

/** What can be read of a sale's line without a lock. */
export class LineReads {
  constructor(
    private readonly dialect: Dialect,
    private readonly db: Db,
  ) {}

  async placeOf(saleId: string, buyerId: string): Promise<Place | undefined> {
    return (await placesOfBuyers(this.dialect, this.db, saleId, [buyerId])).get(buyerId)?.[0];
  }

  /**
   * 1 for the next to be served. Places have no gaps and are served in order, so only those who have left need counting,
   * however long the line is.
   */
  async positionOf(saleId: string, place: number): Promise<number> {
    const line = lineOf(this.db, saleId);
    const front = await line
      .select('place')
      .where('status', '=', 'waiting')
      .orderBy('place')
      .limit(1)
      .executeTakeFirst();
    if (!front || front.place >= place) return 1;
    const left = await line
      .select(count)
      .where('status', '=', 'left')
      .where('place', '>', front.place)
      .where('place', '<', place)
      .executeTakeFirstOrThrow();
    return place - front.place - left.count + 1;
  }

  /** Those of a draw that is being held. Some may be missed if another worker deals them meanwhile; none comes twice. */
  async entries(saleId: string): Promise<Entries> {
    const entries = new Entries();
    for (let after: number | undefined = 0; after !== undefined; await nextTurn()) {
      const rows = await lineOf(this.db, saleId)
        .select(['place', 'ticket', 'quantity', 'status'])
        .where('place', '>', after as number)
        .orderBy('place')
        .limit(ENTRIES_A_READ)
        .execute();
      for (const { ticket, quantity, status } of rows)
        if (ticket !== null && status !== 'left') entries.add(ticket, quantity);
      after = rows[ENTRIES_A_READ - 1]?.place;
    }
    return entries;
  }

  async list(saleId: string, { limit, after, status }: PageQuery & { status?: Place['status'] }): Promise<Page<Place>> {
    let query = lineOf(this.db, saleId)
      .selectAll()
      .where('place', '>', Number(after ?? 0));
    if (status) query = query.where('status', '=', status);
    return pageOf(
      await query
        .orderBy('place')
        .limit(limit + 1)
        .execute(),
      limit,
      toPlace,
      (row) => String(row.place),
    );
  }
}
