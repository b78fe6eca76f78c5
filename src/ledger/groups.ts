import { sql } from 'kysely';
import type { Group } from '../domain/group.js';
import { Refusal } from '../domain/refusal.js';
import type { Dialect } from './dialects/dialect.js';
import type { Db } from './tables.js';

export const selectGroups = (db: Db) =>
  db.selectFrom('doorbuster_groups').select(['id', 'title', 'limit_per_buyer as limitPerBuyer']);

export async function refuseUnknownGroup(db: Db, id: string | null | undefined): Promise<Refusal | undefined> {
  if (!id || (await selectGroups(db).where('id', '=', id).executeTakeFirst())) return undefined;
  return new Refusal('invalid_request', `groupId "${id}" is not a group. Make the group first.`);
}

/**
 * Each buyer's live units over the group's sales. `onlyBound` counts only the orders that were placed under the group's
 * present limit.  The sales are only in a subquery, which makes the planner start from the buyers.
 */
export async function unitsInGroup(
  dialect: Dialect,
  db: Db,
  groupId: string,
  buyerIds: string[],
  onlyBound = false,
): Promise<Map<string, number>> {
  const isBound = sql`and o.created_at > s.grouped_at and o.created_at > (select limited_at from doorbuster_groups where id = ${groupId})`;
  const { rows } = await sql<{ buyer_id: string; units: number }>`
    select o.buyer_id, sum(case when o.status in ('held', 'confirmed') and exists (
      select 1 from doorbuster_sales s where s.id = o.sale_id and s.group_id = ${groupId} ${onlyBound ? isBound : sql``}
    ) then o.quantity else 0 end) as units
    from doorbuster_orders o where ${dialect.oneOf('o.buyer_id', buyerIds)} group by o.buyer_id`.execute(db);
  return new Map(rows.map((row) => [row.buyer_id, row.units]));
}

export class Groups {
  constructor(private readonly dialect: Dialect) {}

  all(): Promise<Group[]> {
    return selectGroups(this.dialect.db).orderBy('id').execute();
  }

  get(id: string): Promise<Group | undefined> {
    return selectGroups(this.dialect.db).where('id', '=', id).executeTakeFirst();
  }

  async create({ id, title, limitPerBuyer }: Group): Promise<Group | Refusal> {
    try {
      await this.dialect.db
        .insertInto('doorbuster_groups')
        .values({ id, title, limit_per_buyer: limitPerBuyer, limited_at: 0 })
        .execute();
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
