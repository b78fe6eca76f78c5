import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { forUpdateLocks, rowLocks } from '../../src/locks/index.js';
import { onEachDatabase, onEachSqlServer } from '../support/backends.js';
import { tempFolder } from '../support/daemon.js';
import { runSql } from '../support/servers.js';
import { deferIn, lockContract, taken } from './contract.js';
import { openLocks, openPool } from './open.js';

describe('a row lock on SQLite', () => {
  const file = join(tempFolder(), 'locks.db');
  // The first to open the file switches it to WAL, which two processes cannot do at once.
  beforeAll(async () => {
    const undos: (() => unknown)[] = [];
    await openLocks({ kind: 'ledger', address: { file } }, (undo) => undos.unshift(undo));
    for (const undo of undos) await undo();
  });
  lockContract(() => ({ kind: 'ledger', address: { file } }));
});

onEachDatabase((newAddress) => {
  it("locks a row through the ledger's drivers, which report no affected rows", async (context) => {
    const place = { kind: 'ledger' as const, address: await newAddress() };
    const [mine, theirs] = [await openLocks(place, deferIn(context)), await openLocks(place, deferIn(context))];
    const lock = await taken(mine.tryLock('delivery'));
    expect(await theirs.tryLock('delivery')).toBeUndefined();
    await lock.release();
    expect([lock.token, (await theirs.tryLock('delivery'))?.token]).toEqual([1, 2]);
  });
});

onEachSqlServer((newDatabase) => {
  let url: string;
  beforeAll(async () => {
    url = await newDatabase();
  });
  describe('a row lock', () => lockContract(() => ({ kind: 'row', url })));
  describe('FOR UPDATE', () => lockContract(() => ({ kind: 'for-update', url })));

  it('gives a FOR UPDATE connection back with the settings that it had', async (context) => {
    const pool = openPool(url, deferIn(context), 1);
    const settings =
      pool.dialect === 'mysql'
        ? 'select @@wait_timeout, @@innodb_lock_wait_timeout'
        : "select current_setting('lock_timeout') as a, current_setting('idle_in_transaction_session_timeout') as b";
    const before = await pool.query(settings, []);
    await forUpdateLocks(pool).withLock('settings', () => {});
    expect(await pool.query(settings, [])).toEqual(before);
  });

  it('makes the table that it is told to, and only if it may', async (context) => {
    const pool = openPool(url, deferIn(context));
    await expect(rowLocks(pool, { table: 'own', createTable: false }).tryLock('a')).rejects.toThrow('exist');
    await rowLocks(pool, { table: 'own' }).withLock('a', () => {});
    expect(await runSql(url, 'select owner from own')).toEqual([{ owner: '' }]);
    expect(() => rowLocks(pool, { table: 'own; drop' })).toThrow('table must be');
    expect(() => rowLocks({} as never)).toThrow('fromPg(pool)');
  });
});
