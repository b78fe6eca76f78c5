import { sql } from 'kysely';
import { type Payment, STUCK_FAILING_MS, STUCK_WAITING_MS } from '../../domain/payment.js';
import type { Dialect } from '../dialects/dialect.js';
import { toPayment } from './payment-rows.js';

/** The payments about which a provider has to be asked. Nothing here moves stock or money, so no sale is locked. */
export class PaymentChecks {
  constructor(private readonly dialect: Dialect) {}

  /** Takes those that are due, and keeps other workers off them for `leaseMs`. `now` is the database's. */
  take(provider: string, limit: number, leaseMs: number): Promise<{ payments: Payment[]; now: number }> {
    const { dialect } = this;
    return dialect.db.transaction().execute(async (tx) => {
      const { now } = await tx.selectNoFrom(dialect.now.as('now')).executeTakeFirstOrThrow();
      const rows = await tx
        .selectFrom('doorbuster_payments')
        .selectAll()
        .where('provider', '=', provider)
        .where('check_at', '<=', now)
        .orderBy('check_at')
        .limit(limit)
        .modifyEnd(dialect.skipLocked)
        .execute();
      const leased = { check_at: now + leaseMs };
      const ids = rows.map(({ id }) => id);
      if (ids.length > 0)
        await tx.updateTable('doorbuster_payments').set(leased).where(dialect.oneOf('id', ids)).execute();
      return { payments: rows.map((row) => toPayment({ ...row, ...leased })), now };
    });
  }

  /** By provider. `stuck` follows the rule of `isStuck`. */
  refundsDue(): Promise<{ provider: string; due: number; stuck: number }[]> {
    const { db, now } = this.dialect;
    const patience = sql`case when error is null then ${sql.lit(STUCK_WAITING_MS)} else ${sql.lit(STUCK_FAILING_MS)} end`;
    return db
      .selectFrom('doorbuster_payments')
      .select([
        'provider',
        sql<number>`count(*)`.as('due'),
        sql<number>`sum(case when ${now} - refund_due_at >= ${patience} then 1 else 0 end)`.as('stuck'),
      ])
      .where('status', '=', 'refund_due')
      .groupBy('provider')
      .execute();
  }
}
