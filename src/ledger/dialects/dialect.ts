import { type CompiledQuery, type RawBuilder, type SqlBool, sql } from 'kysely';
import type { Db, Tables } from '../tables.js';

export type Cell = string | number | null;

/** A row, or the part of one that is written. */
export type Cells = Record<string, Cell>;

/**
 * `conflict`: the transaction lost a race, and may be run again.
 * `locked`: it waited too long for a row.
 * `duplicate`: a unique index refused a row.
 * `check`: a CHECK constraint refused a row.
 * `data`: the database will never take one of the values.
 * `read_only`: as after a failover. Nothing was written, and the next connection is a new one.
 * `full`: its disk is full, or failing.
 */
export type Fault = 'conflict' | 'locked' | 'duplicate' | 'check' | 'data' | 'read_only' | 'full';

/** Everything in which the databases differ. The rest of the ledger never asks which one it has. */
export interface Dialect {
  name: 'sqlite' | 'mysql' | 'postgres';
  db: Db;
  /** The database's clock, in epoch milliseconds. */
  now: RawBuilder<number>;
  /** Begins a transaction that will write, and whose reads each see all that was committed before them. */
  begin: string;
  /** What makes a SELECT lock its rows. */
  forUpdate: RawBuilder<unknown>;
  /** The same, passing over rows that another transaction has locked. */
  skipLocked: RawBuilder<unknown>;
  /** Follows a table's name, where statistics from before the rush could make the planner read all of it. */
  byIndex(name: string): RawBuilder<unknown>;
  /** `column IN (values)`, with one statement text for any number of values, which must be at least one. */
  oneOf(column: string, values: string[]): RawBuilder<SqlBool>;
  /** The whole number at `index` in `values`, counted from 1, found in constant time. */
  nth(values: number[], index: RawBuilder<number>): RawBuilder<number>;
  /** Ends an INSERT of one row: if its key is taken, the row that has it gets `assignment` instead. */
  orUpdate(keyColumns: string, assignment: RawBuilder<unknown>): RawBuilder<unknown>;
  /** Selects by the columns of a unique index, given a list of values for each. Other mixes of them may be found too. */
  selectByKey<Row>(table: keyof Tables, index: string, columns: Record<string, string[]>): RawBuilder<Row>;
  /** All rows must have the same columns, here and in `update`. */
  insert(table: keyof Tables, rows: Cells[]): CompiledQuery;
  /** Sets the cells of the row that each `key` names. `saleId` is for a key that is unique only within a sale. */
  update(table: keyof Tables, key: string, rows: Cells[], saleId?: string): CompiledQuery;
  /** Runs the statements in turn, in one round trip, and returns the rows of each. In a transaction, an error undoes the rest. */
  send(db: Db, queries: CompiledQuery[]): Promise<unknown[][]>;
  /** Runs reads that all see the same instant, and hold up no writer. */
  snapshot<Result>(read: (db: Db) => Promise<Result>): Promise<Result>;
  /** Runs a migration while no other instance can. */
  withSchemaLock(migrate: (schema: Schema) => Promise<void>): Promise<void>;
  /** Clears overwritten values out of the files, where those are ours. */
  scrub?(): Promise<void>;
  faultOf(error: unknown): Fault | undefined;
  close(): Promise<void>;
}

/** Schema changes that are safe to repeat, since MySQL commits each one by itself and may stop between two. */
export interface Schema {
  db: Db;
  /** A type for up to `length` characters that compares byte for byte. */
  text(length: number): string;
  longText: string;
  hasPartialIndexes?: true;
  createTable(name: keyof Tables, definition: string): Promise<unknown>;
  addColumn(table: keyof Tables, definition: string): Promise<unknown>;
  createIndex(name: string, definition: string): Promise<unknown>;
  /**
   * Locks the sales table, on a database where a migration keeps its locks until it commits. A batch locks its sales
   * first, so a migration must too, or they deadlock.
   */
  stopSelling?(): Promise<unknown>;
  /** SQLite only. Moves buyers' details to a table from which they can be erased without a trace. */
  moveDetailsApart?(): void;
  /** The same for a new table with a `details` column, whose rows are only ever inserted and deleted. */
  keepDetailsApart?(table: keyof Tables): void;
}

export const POOL_SIZE = 10;
export const CONNECT_TIMEOUT_MS = 5000;
/** How long a transaction waits for a sale that another process has locked. */
export const LOCK_TIMEOUT_SECONDS = 5;
/** How long a frozen process can keep a sale locked. */
export const IDLE_TRANSACTION_SECONDS = 8;
/** A server that says nothing for this long in the middle of a query has lost its connection. */
export const SILENCE_TIMEOUT_MS = 20_000;

export const isWorthRepeating = (fault: Fault | undefined) => fault === 'conflict' || fault === 'read_only';

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

/** `orUpdate` as PostgreSQL and SQLite spell it. */
export const onConflict: Dialect['orUpdate'] = (keyColumns, assignment) =>
  sql`on conflict (${sql.raw(keyColumns)}) do update set ${assignment}`;

/** The cells of each column, or the one cell that all rows have there. Most columns of a batch of orders are such. */
export function columnsOf(rows: Cells[]): [name: string, cells: Cell | Cell[]][] {
  return Object.entries(rows[0] ?? {}).map(([name, first]) => [
    name,
    rows.every((row) => row[name] === first) ? first : rows.map((row) => row[name] as Cell),
  ]);
}

/** `selectByKey` for a planner that keeps to the index. */
export function selectByLists<Row>(
  { oneOf, byIndex }: Pick<Dialect, 'oneOf' | 'byIndex'>,
  ...[table, index, columns]: Parameters<Dialect['selectByKey']>
): RawBuilder<Row> {
  const conditions = Object.entries(columns).map(([name, values]) => oneOf(name, [...new Set(values)]));
  return sql`select * from ${sql.table(table)} ${byIndex(index)} where ${sql.join(conditions, sql` and `)}`;
}
