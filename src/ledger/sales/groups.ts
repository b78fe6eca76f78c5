import { sql } from 'kysely';
import type { Group } from '../../domain/group.js';
import { Refusal } from '../../domain/refusal.js';
import type { Dialect } from '../dialects/dialect.js';
import { fromOrdersOf, LIVE_UNITS } from '../orders/order-rows.js';
import { noteRequest } from '../requests.js';
import type { Db } from '../tables.js';

export const selectGroups = (db: Db) =>
  db.selectFrom('doorbuster_groups').select(['id', 'title', 'limit_per_buyer as limitPerBuyer']);

/** Those of the buyers who are over the group's limit by the orders that were placed under it. */
export async function overGroupLimit(dialect: Dialect, db: Db, groupId: string, buyerIds: string[]): Promise<string[]> {
  const ofGroup = sql`from doorbuster_groups where id = ${groupId}`;
  // In a subquery, the sales cannot be where the planner starts.
  const isBound = sql`exists (select 1 from doorbuster_sales s where s.id = sale_id and s.group_id = ${groupId}
    and doorbuster_orders.created_at > s.grouped_at and doorbuster_orders.created_at > (select limited_at ${ofGroup}))`;
  const { rows } = await sql<{ buyer_id: string }>`select buyer_id ${fromOrdersOf(dialect, buyerIds)} group by buyer_id
    having sum(case when ${isBound} then ${LIVE_UNITS} else 0 end) > (select limit_per_buyer ${ofGroup})
  `.execute(db);
  return rows.map((row) => row.buyer_id);
}

export class Groups {
  constructor(private readonly dialect: Dialect) {}

  all(): Promise<Group[]> {
    return selectGroups(this.dialect.db).orderBy('id').execute();
  }

  get(id: string): Promise<Group | undefined> {
    return selectGroups(this.dialect.db).where('id', '=', id).executeTakeFirst();
  }

  async create({ id, title, limitPerBuyer }: Group, key?: string): Promise<Group | Refusal> {
    try {
      await this.dialect.db.transaction().execute(async (tx) => {
        await noteRequest(tx, key, [id]);
        await tx
          .insertInto('doorbuster_groups')
          .values({ id, title, limit_per_buyer: limitPerBuyer, limited_at: 0 })
          .execute();
      });
      return { id, title, limitPerBuyer };
    } catch (error) {
      if (this.dialect.faultOf(error) !== 'duplicate') throw error;
      return new Refusal('already_exists', `A group with the id "${id}" exists. Choose another id.`);
    }
  }

  /** Existing orders stand. */
  edit(id: string, edit: Partial<Omit<Group, 'id'>>): Promise<Group | undefined> {
    const { db, forUpdate, now } = this.dialect;
    return db.transaction().execute(async (tx) => {
      const group = await selectGroups(tx).where('id', '=', id).modifyEnd(forUpdate).executeTakeFirst();
      if (!group) return undefined;
      const { title, limitPerBuyer } = { ...group, ...edit };
      const cells = {
        title,
        limit_per_buyer: limitPerBuyer,
        ...(limitPerBuyer < group.limitPerBuyer && { limited_at: now }),
      };
      await tx.updateTable('doorbuster_groups').set(cells).where('id', '=', id).execute();
      return { id, title, limitPerBuyer };
    });
  }
}
