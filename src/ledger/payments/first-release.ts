import { type RawBuilder, sql } from 'kysely';
import { chunksOf } from '../../domain/page.js';
import { DAY_MS } from '../../domain/time.js';
import type { Db } from '../tables.js';

const ROWS_A_STATEMENT = 1000;

type Sql = RawBuilder<unknown>;

/** Reads the ids first, so that no statement locks more rows than it changes. */
async function forEachChunk(db: Db, select: Sql, change: (ids: Sql) => Sql[]): Promise<void> {
  const { rows } = await sql<{ id: string }>`${select}`.execute(db);
  for (const some of chunksOf(rows, ROWS_A_STATEMENT)) {
    for (const statement of change(sql.join(some.map(({ id }) => id)))) await statement.execute(db);
  }
}

/**
 * Completes the payments that 0.1.0 wrote: it had no refunds of their own, and did not note when money came. This runs
 * at every start, because in an upgrade its instances go on writing until the last is replaced. Each step is safe to repeat.
 */
export async function adoptFirstRelease(db: Db): Promise<void> {
  const confirmedAt = sql`select confirmed_at from doorbuster_orders o where o.id = doorbuster_payments.order_id`;
  await sql`update doorbuster_payments set dated_at = coalesce(
      case when status = 'applied' or reason = 'order_refunded' then (${confirmedAt}) else refund_due_at end, created_at)
    where dated_at is null`.execute(db);

  // Its refunds were for the whole payment, under the payment's id, which stays their number at the provider.
  const unrecorded = sql`select id from doorbuster_payments p where status in ('refund_due', 'refunded')
    and not exists (select 1 from doorbuster_refunds r where r.order_id = p.order_id and r.payment_id = p.id)`;
  await forEachChunk(db, unrecorded, (ids) => [
    sql`update doorbuster_orders set has_refunds = 1 where id in (select order_id from doorbuster_payments where id in (${ids}))`,
    sql`update doorbuster_payments set check_at = null where id in (${ids})`,
    sql`insert into doorbuster_refunds (id, order_id, sale_id, payment_id, provider, amount, currency, quantity, status,
        reason, source, managed, attempt, created_at, check_at, stuck_at, error)
      select p.id, p.order_id, p.sale_id, p.id, p.provider, p.amount, p.currency,
        case when p.reason = 'order_refunded' then coalesce(o.quantity, 0) else 0 end,
        case when p.status = 'refunded' then 'done' else 'due' end,
        p.reason, 'doorbuster', p.managed, 0, p.refund_due_at,
        case when p.status = 'refund_due' and p.managed = 1 then 0 end,
        case when p.status = 'refund_due' then p.refund_due_at + ${sql.lit(DAY_MS)} end,
        p.error
      from doorbuster_payments p left join doorbuster_orders o on o.id = p.order_id where p.id in (${ids})`,
  ]);

  const finished = sql`select r.id from doorbuster_refunds r join doorbuster_payments p on p.id = r.payment_id
    where r.status = 'due' and p.status = 'refunded'`;
  await forEachChunk(db, finished, (ids) => [
    sql`update doorbuster_refunds set status = 'done', check_at = null, stuck_at = null, error = null where id in (${ids})`,
  ]);
}
