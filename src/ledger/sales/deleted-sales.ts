import { setTimeout as sleep } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import type { Dialect } from '../dialects/dialect.js';
import { unindexed } from '../orders/order-rows.js';
import { retrying } from '../retrying.js';
import type { Db, SaleRow } from '../tables.js';

const ROWS_A_STEP = 2000;
/** On SQLite a step holds the process. */
const BETWEEN_STEPS_MS = 5;

/** What nobody needs of a deleted sale, with the column that follows `sale_id` in each table's key. */
const LEFTOVERS = {
  doorbuster_line: 'first_place',
  doorbuster_contacts: 'id',
  doorbuster_codes: 'code',
  doorbuster_code_uses: 'buyer_id',
  doorbuster_stock_changes: 'request_key',
  doorbuster_refusals: 'code',
};

/** The ids of the sale's first orders. */
async function someOrders(db: Db, saleId: string): Promise<string[]> {
  const query = db.selectFrom('doorbuster_orders').select('id').where('sale_id', '=', saleId);
  return (await query.orderBy('number').limit(ROWS_A_STEP).execute()).map(({ id }) => id);
}

/** Runs `statement` on the sale's first rows by `column`. False if it has none. */
async function onSomeRows(db: Db, table: string, column: string, saleId: string, statement: RawBuilder<unknown>) {
  const [key, ofSale] = [sql.ref(column), sql`where sale_id = ${saleId}`];
  const { rows } = await sql<{ at: unknown }>`select ${key} as at from ${sql.table(table)} ${ofSale}
    order by ${key} limit ${sql.lit(ROWS_A_STEP)}`.execute(db);
  if (rows.length > 0) await sql`${statement} ${ofSale} and ${key} <= ${rows.at(-1)?.at}`.execute(db);
  return rows.length > 0;
}

/** What keeps a sale from being deleted, if anything does. */
export async function outstandingIn({ db }: Dialect, saleId: string): Promise<string | undefined> {
  const ofOrders = sql`order_id in (select id from doorbuster_orders where sale_id = ${saleId})`;
  const checks = {
    'a refund that is not done': sql`doorbuster_refunds where status in ('due', 'failed') and sale_id = ${saleId}`,
    'a payment that is still open': sql`doorbuster_payments where status = 'pending' and sale_id = ${saleId}`,
    'an open dispute': sql`doorbuster_payments where ${ofOrders} and ${unindexed(sql`dispute_status = 'open'`)}`,
  };
  for (const [what, rows] of Object.entries(checks)) {
    if ((await sql`select id from ${rows} limit 1`.execute(db)).rows.length > 0) return what;
  }
  return undefined;
}

/**
 * Removes some of what a deleted sale has left. False if there was nothing. A real sale's orders and money stay, for the
 * books and for events that are still to be sent. The journal always stays: readers of the feed have their positions in it.
 */
async function clearSome({ oneOf }: Dialect, tx: Db, { id, is_test: isTest }: SaleRow): Promise<boolean> {
  for (const [table, column] of Object.entries(LEFTOVERS))
    if (await onSomeRows(tx, table, column, id, sql`delete from ${sql.table(table)}`)) return true;
  const ids = isTest ? await someOrders(tx, id) : [];
  if (ids.length === 0) return false;
  for (const table of ['doorbuster_refunds', 'doorbuster_payments', 'doorbuster_references'] as const)
    await tx.deleteFrom(table).where(oneOf('order_id', ids)).execute();
  // On SQLite, it is this that erases them.
  await tx.updateTable('doorbuster_orders').set({ details: null }).where(oneOf('id', ids)).execute();
  await tx.deleteFrom('doorbuster_orders').where(oneOf('id', ids)).execute();
  return true;
}

const selectDeleted = ({ oneOf }: Dialect, tx: Db, ids: string[]) =>
  tx
    .selectFrom('doorbuster_sales')
    .selectAll()
    .where(oneOf('id', ids))
    .where('deleted_at', 'is not', null)
    .orderBy('id');

/** Each short step holds the deleted sale's row, so none can reach a new sale that has taken its id. */
export async function clearSale(dialect: Dialect, saleId: string): Promise<void> {
  const step = () =>
    dialect.db.transaction().execute(async (tx) => {
      const [row] = await selectDeleted(dialect, tx, [saleId]).modifyEnd(dialect.forUpdate).execute();
      return row !== undefined && clearSome(dialect, tx, row);
    });
  while (await retrying(dialect, step)) await sleep(BETWEEN_STEPS_MS);
}

async function moveAside(dialect: Dialect, tx: Db, row: SaleRow): Promise<void> {
  const { id, uid } = row;
  const aside = `deleted-${uid.toLowerCase()}`;
  while (await clearSome(dialect, tx, row));
  for (let ids = await someOrders(tx, id); ids.length > 0; ids = await someOrders(tx, id)) {
    for (const table of ['doorbuster_refunds', 'doorbuster_payments'] as const)
      await tx.updateTable(table).set({ sale_id: aside }).where(dialect.oneOf('order_id', ids)).execute();
    await tx.updateTable('doorbuster_orders').set({ sale_id: aside }).where(dialect.oneOf('id', ids)).execute();
  }
  while (await onSomeRows(tx, 'doorbuster_journal', 'seq', id, sql`update doorbuster_journal set sale_id = ${aside}`));
  const cells = { id: aside, former_id: id, former_seq: row.seq, changed_at: dialect.now };
  await tx.updateTable('doorbuster_sales').set(cells).where('id', '=', id).execute();
}

/** Gives each deleted sale that has one of these ids another, in the transaction that makes new sales of them. */
export async function freeIds(dialect: Dialect, tx: Db, ids: string[]): Promise<void> {
  // Looking first takes no lock on a sale that is running.
  const found = (await selectDeleted(dialect, tx, ids).execute()).map(({ id }) => id);
  if (found.length === 0) return;
  for (const row of await selectDeleted(dialect, tx, found).modifyEnd(dialect.forUpdate).execute())
    await moveAside(dialect, tx, row);
}
