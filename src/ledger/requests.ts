import type { Db } from './tables.js';

/**
 * Notes what a request with a key has made or changed. Call it in the transaction that does so: a second one with the
 * key then fails as a duplicate.
 */
export async function noteRequest(tx: Db, key: string | undefined, ids: string[]): Promise<void> {
  if (key === undefined) return;
  await tx
    .insertInto('doorbuster_requests')
    .values({ request_key: key, made: JSON.stringify(ids) })
    .execute();
}

export async function madeBy(db: Db, key: string): Promise<string[] | undefined> {
  const row = await db
    .selectFrom('doorbuster_requests')
    .select('made')
    .where('request_key', '=', key)
    .executeTakeFirst();
  return row && JSON.parse(row.made);
}
