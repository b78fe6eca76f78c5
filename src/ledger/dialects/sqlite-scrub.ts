import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Db } from '../tables.js';
import { LOCK_TIMEOUT_SECONDS } from './dialect.js';

/** Each try holds up the process, and has the disk synced. */
const PAUSE_MS = 50;
const PATIENCE_MS = 10_000;

/** False if a reader, such as an audit or a backup, still needs the log. Waiting for it would stop the whole process. */
function emptyLog(db: Db): Promise<boolean> {
  return db.connection().execute(async (connection) => {
    await sql`pragma busy_timeout = 0`.execute(connection);
    try {
      return (await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(connection)).rows[0]?.busy === 0;
    } finally {
      await sql`pragma busy_timeout = ${sql.lit(LOCK_TIMEOUT_SECONDS * 1000)}`.execute(connection);
    }
  });
}

/** The write-ahead log has every earlier form of a page. Callers share the next emptying of it. */
export function scrubberOf(db: Db): () => Promise<void> {
  let next: Promise<boolean> | undefined;
  const tryOnce = () =>
    sleep(PAUSE_MS).then(() => {
      next = undefined;
      return emptyLog(db);
    });
  return async () => {
    for (const giveUpAt = performance.now() + PATIENCE_MS; performance.now() < giveUpAt; ) {
      next ??= tryOnce();
      if (await next) return;
    }
    throw new Error("A reader keeps SQLite's log from being emptied");
  };
}
