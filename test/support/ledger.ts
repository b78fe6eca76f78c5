import { sql } from 'kysely';
import { RecordClaim } from '../../src/domain/commands/purchase.js';
import type { Claim, Order } from '../../src/domain/order.js';
import type { CommitQueue } from '../../src/ledger/commit/queue.js';
import { type LedgerAddress, openDialect } from '../../src/ledger/open.js';
import { granted } from './fixtures.js';
import { sleep } from './wait.js';

/** Has the ledger decide the claims in one batch, past the gate. */
export function recordClaims(queue: CommitQueue, saleId: string, claims: Claim[]): Promise<Order[]> {
  return Promise.all(claims.map(async (claim) => (await granted(queue.run(new RecordClaim(saleId, claim)))).order));
}

/** Holds rows as another process would, until the function that it returns is called. */
export async function holdRows(address: LedgerAddress, table: string, ids: string[]): Promise<() => Promise<void>> {
  const dialect = await openDialect(address);
  const index = table === 'doorbuster_orders' ? 'doorbuster_orders_id' : 'primary';
  const lock = sql`select id from ${sql.table(table)} ${dialect.byIndex(index)} where ${dialect.oneOf('id', ids)} for update`;
  let isHeld = true;
  return new Promise((held, failed) => {
    const done = dialect.db
      .transaction()
      .execute(async (tx) => {
        await lock.execute(tx);
        held(() => {
          isHeld = false;
          return done;
        });
        // The database would end a transaction that is idle.
        while (isHeld) await sleep(20, await sql`select 1`.execute(tx));
      })
      .catch(failed)
      .finally(dialect.close);
  });
}

export const holdSales = (url: string, ...saleIds: string[]) => holdRows({ url }, 'doorbuster_sales', saleIds);
