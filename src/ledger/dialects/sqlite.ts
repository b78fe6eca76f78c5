import Database from 'better-sqlite3';
import { CompiledQuery, SqliteAdapter, SqliteQueryCompiler, sql } from 'kysely';
import { connect } from './connect.js';
import {
  type Cell,
  codeOf,
  type Dialect,
  type Fault,
  LOCK_TIMEOUT_SECONDS,
  onConflict,
  selectByLists,
} from './dialect.js';
import { keepDetailsApart, moveDetailsApart, vacuumAfterMove } from './sqlite-details.js';
import { EachRow, SqliteDriver } from './sqlite-driver.js';
import { scrubberOf } from './sqlite-scrub.js';

const FAULTS: Record<string, Fault> = {
  SQLITE_CONSTRAINT_UNIQUE: 'duplicate',
  SQLITE_CONSTRAINT_PRIMARYKEY: 'duplicate',
  SQLITE_CONSTRAINT_CHECK: 'check',
  SQLITE_READONLY: 'read_only',
  SQLITE_FULL: 'full',
  SQLITE_IOERR: 'full',
};

export function openSqlite(file: string): Dialect {
  const writer = new Database(file, { timeout: LOCK_TIMEOUT_SECONDS * 1000 });
  writer.pragma('journal_mode = WAL');
  // In WAL mode this build defaults to NORMAL, which can lose commits when the power fails.
  writer.pragma('synchronous = FULL');
  // On macOS a plain fsync stops at the drive's cache.
  writer.pragma('fullfsync = ON');
  // Erased details must not linger in the file's free space.
  writer.pragma('secure_delete = ON');
  // The system caches the file too, and a commit that splits a page walks the whole of this cache. More is no faster.
  writer.pragma('cache_size = -8000');
  // A log of 64 MB. Each order changes a random page of the buyers' index, which a checkpoint copies once however often it changed.
  writer.pragma('wal_autocheckpoint = 16000');
  const reader = new Database(file, { readonly: true });
  // An audit reads each page once.
  reader.pragma('cache_size = -2000');

  // A deferred transaction that reads and then writes fails with BUSY_SNAPSHOT if anyone wrote in between.
  const db = connect(new SqliteDriver(writer, 'begin immediate'), new SqliteAdapter(), new SqliteQueryCompiler());
  const snapshots = connect(new SqliteDriver(reader, 'begin'), new SqliteAdapter(), new SqliteQueryCompiler());

  const dialect: Dialect = {
    name: 'sqlite',
    db,
    begin: 'begin immediate',
    now: sql`cast(unixepoch('subsec') * 1000 as integer)`,
    forUpdate: sql``,
    skipLocked: sql``,
    byIndex: () => sql``,
    oneOf: (column, values) => sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,
    nth(values, index) {
      // SQLite finds an offset in a blob at once, while it scans text or JSON from the start.
      const fields = Buffer.from(values.map((value) => String(value).padStart(16)).join(''));
      return sql`cast(substr(${fields}, (${index}) * 16 - 15, 16) as integer)`;
    },
    orUpdate: onConflict,
    selectByKey: (...args) => selectByLists(dialect, ...args),
    insert(table, rows) {
      const names = Object.keys(rows[0] ?? {});
      const text = `insert into ${table} (${names.join()}) values (${names.map(() => '?').join()})`;
      return CompiledQuery.raw(text, [
        new EachRow(
          rows.map((row) => Object.values(row)),
          names,
        ),
      ]);
    },
    update(table, key, rows, saleId) {
      const names = Object.keys(rows[0] ?? {}).filter((name) => name !== key);
      const sale = saleId === undefined ? [] : [saleId];
      const text = `update ${table} set ${names.map((name) => `${name} = ?`).join()}
        where ${key} = ? ${saleId === undefined ? '' : 'and sale_id = ?'}`;
      const cells = rows.map((row) => [...names.map((name) => row[name]), row[key], ...sale] as Cell[]);
      return CompiledQuery.raw(text, [new EachRow(cells, names)]);
    },
    async send(connection, queries) {
      const results: unknown[][] = [];
      for (const query of queries) results.push((await connection.executeQuery(query)).rows);
      return results;
    },
    snapshot: (read) => snapshots.transaction().execute(read),
    async withSchemaLock(migrate) {
      await db.transaction().execute((tx) =>
        migrate({
          db: tx,
          text: () => 'text',
          longText: 'text',
          hasPartialIndexes: true,
          createTable: (name, definition) => sql.raw(`create table if not exists ${name} (${definition})`).execute(tx),
          addColumn: (table, definition) =>
            sql
              .raw(`alter table ${table} add column ${definition}`)
              .execute(tx)
              .catch((error: Error) => {
                if (!error.message.startsWith('duplicate column')) throw error;
              }),
          createIndex: (name, definition) => sql.raw(`create index if not exists ${name} ${definition}`).execute(tx),
          moveDetailsApart: () => moveDetailsApart(writer),
          keepDetailsApart: (table) => keepDetailsApart(writer, table),
        }),
      );
      vacuumAfterMove(writer);
    },
    scrub: scrubberOf(db),
    faultOf: (error) => FAULTS[codeOf(error).replace(/(IOERR|READONLY)_.*/, '$1')],
    async close() {
      // The writer goes last: only it can fold the write-ahead log back into the file.
      reader.close();
      writer.close();
    },
  };
  return dialect;
}
