import { sql } from 'kysely';
import type { Counts } from '../domain/sale.js';
import type { Dialect } from './dialects/dialect.js';

/** The counts at the end of the step that starts at `at`, and the orders placed during it. */
export interface Step extends Counts {
  at: number;
  placed: number;
}

/** Figures for people to watch. Nothing is decided by them. */
export class Statistics {
  constructor(private readonly dialect: Dialect) {}

  /** Only the steps in which something happened, led by the last commit before `from`. */
  async steps(saleId: string, from: number, to: number, stepMs: number): Promise<Step[]> {
    const { db } = this.dialect;
    const before = await db
      .selectFrom('doorbuster_journal')
      .select(['at', 'stock', 'held', 'sold', 'placed'])
      .where('sale_id', '=', saleId)
      .where('at', '<', from)
      .orderBy('at', 'desc')
      .orderBy('seq', 'desc')
      .limit(1)
      .execute();
    const start = sql`at - at % ${sql.lit(stepMs)}`;
    const { rows } = await sql<Step>`
      select step.began as at, step.placed, j.stock, j.held, j.sold
      from (
        select ${start} as began, max(seq) as seq, sum(placed) as placed from doorbuster_journal
        where sale_id = ${saleId} and at >= ${from} and at < ${to} group by ${start}
      ) step
      join doorbuster_journal j on j.sale_id = ${saleId} and j.seq = step.seq
      order by step.began`.execute(db);
    return [...before, ...rows];
  }

  async refusals(saleId: string): Promise<Record<string, number>> {
    const rows = await this.dialect.db
      .selectFrom('doorbuster_refusals')
      .selectAll()
      .where('sale_id', '=', saleId)
      .execute();
    return Object.fromEntries(rows.map(({ code, total }) => [code, total]));
  }

  addRefusals(counts: Map<string, Map<string, number>>): Promise<void> {
    const { db, orUpdate } = this.dialect;
    // Every instance locks the rows in the same order.
    const sorted = <Value>(map: Map<string, Value>) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
    return db.transaction().execute(async (tx) => {
      for (const [saleId, codes] of sorted(counts)) {
        for (const [code, count] of sorted(codes)) {
          await sql`insert into doorbuster_refusals (sale_id, code, total) values (${saleId}, ${code}, ${count})
            ${orUpdate('sale_id, code', sql`total = doorbuster_refusals.total + ${count}`)}`.execute(tx);
        }
      }
    });
  }
}
