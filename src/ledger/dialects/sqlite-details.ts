import type { Database, Statement } from 'better-sqlite3';
import type { Cell } from './dialect.js';

/**
 * When SQLite moves a row to another page it can leave a copy behind, even with `secure_delete`. So buyers' details are in a
 * table whose rows never move: each is added at the end, and erased by zeros of the same length. An order's `details` column
 * has the row's number.
 */
const TABLE = `
  create table if not exists doorbuster_details (id integer primary key, json blob not null);
  create trigger if not exists doorbuster_details_erased after update of details on doorbuster_orders
  when old.details not like '{%' and old.details is not new.details begin
    update doorbuster_details set json = zeroblob(length(json)) where id = cast(old.details as integer);
  end;
  insert into doorbuster_details
    select rowid, cast(details as blob) from doorbuster_orders where details like '{%' order by rowid;
  update doorbuster_orders set details = rowid where details like '{%';`;

/** Stored as the file's user_version from when details are moved until VACUUM has removed their old copies. */
const NEEDS_VACUUM = 1;

/** Part of a migration. */
export function moveDetailsApart(database: Database): void {
  database.exec(TABLE);
  if (database.prepare('select 1 from doorbuster_details').get()) database.pragma(`user_version = ${NEEDS_VACUUM}`);
}

export function keepDetailsApart(database: Database, table: string): void {
  database.exec(`create trigger if not exists ${table}_erased after delete on ${table} begin
    update doorbuster_details set json = zeroblob(length(json)) where id = cast(old.details as integer);
  end`);
}

/** After the migrations, since it cannot be done in a transaction. */
export function vacuumAfterMove(database: Database): void {
  if (database.pragma('user_version', { simple: true }) === NEEDS_VACUUM)
    database.exec('vacuum; pragma user_version = 0');
}

/** Swaps details and their rows' numbers on the way in and out, so that the ledger sees a column like any other. */
export class DetailsApart {
  #insert: Statement<[string]> | undefined;
  #select: Statement<[number], string> | undefined;

  constructor(private readonly database: Database) {}

  store(json: Cell): Cell {
    if (json === null) return null;
    this.#insert ??= this.database.prepare('insert into doorbuster_details (json) values (cast(? as blob))');
    return String(this.#insert.run(String(json)).lastInsertRowid);
  }

  fillIn(rows: { details?: unknown }[]): void {
    if (rows[0]?.details === undefined) return;
    for (const row of rows) {
      if (row.details === null) continue;
      this.#select ??= this.database
        .prepare<[number], string>('select cast(json as text) from doorbuster_details where id = ?')
        .pluck();
      row.details = this.#select.get(Number(row.details));
    }
  }
}
