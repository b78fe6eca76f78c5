import { join } from 'node:path';
import Database from 'better-sqlite3';
import { sql } from 'kysely';
import { expect, it } from 'vitest';
import { openDialect } from '../../src/ledger/open.js';
import { tempFolder } from '../support/daemon.js';

// Killing the process cannot show either of these: the first matters when the power fails.
it('syncs every commit to disk, and takes the write lock before its first read', async () => {
  const file = join(tempFolder(), 'ledger.db');
  const { db, close } = await openDialect({ file });
  const other = new Database(file, { timeout: 0 });
  expect((await sql`pragma synchronous`.execute(db)).rows).toEqual([{ synchronous: 2 }]);
  await db.transaction().execute(async () => expect(() => other.exec('create table t (a)')).toThrow('locked'));
  other.close();
  await close();
});
