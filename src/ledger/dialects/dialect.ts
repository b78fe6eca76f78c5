import { type CompiledQuery, type RawBuilder, type SqlBool, sql } from 'kysely';
import type { Db, Tables } from '../tables.js';

export type Cell = string | number | null;

/** Column names with their kinds, in the order of the cells in each row. */
export type Columns = Record<string, 'text' | 'integer'>;

/**
 * `conflict`: the transaction lost a race, and may be run again.
 * `duplicate`: a unique index refused a row.
 * `data`: the database will never take one of the values.
 */
export type Fault = 'conflict' | 'duplicate' | 'data';

/** Everything in which the databases differ. The rest of the ledger never asks which one it has. */
export interface Dialect {
  name: 'sqlite' | 'mysql' | 'postgres';
  /** Writes report no result. In a transaction, a write's error may come from the next read or from the commit. */
  db: Db;
  /** The database's clock, in epoch milliseconds. */
  now: RawBuilder<number>;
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
  insertRows(db: Db, table: keyof Tables, columns: Columns, rows: Cell[][]): Promise<unknown>;
  /** The rows of each read. They run one after the other, in one round trip. */
  readEach(db: Db, queries: CompiledQuery[]): Promise<unknown[][]>;
  /** Runs reads that all see the same instant, and hold up no writer. */
  snapshot<Result>(read: (db: Db) => Promise<Result>): Promise<Result>;
  /** Runs a migration while no other instance can. */
  withSchemaLock(migrate: (schema: Schema) => Promise<void>): Promise<void>;
  faultOf(error: unknown): Fault | undefined;
  close(): Promise<void>;
}

/** Schema changes that are safe to repeat, since MySQL commits each one by itself and may stop between two. */
export interface Schema {
  db: Db;
  /** A type for up to `length` characters that compares byte for byte. */
  text(length: number): string;
  longText: string;
  createTable(name: keyof Tables, definition: string): Promise<unknown>;
  createIndex(name: string, definition: string): Promise<unknown>;
}

export const POOL_SIZE = 10;
export const CONNECT_TIMEOUT_MS = 5000;
/** How long a transaction waits for a sale that another process has locked. */
export const LOCK_TIMEOUT_SECONDS = 5;
/** How long a frozen process can keep a sale locked. */
export const IDLE_TRANSACTION_SECONDS = 8;
/** A server that says nothing for this long in the middle of a query has lost its connection. */
export const SILENCE_TIMEOUT_MS = 20_000;

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

/** `orUpdate` as PostgreSQL and SQLite spell it. */
export const onConflict: Dialect['orUpdate'] = (keyColumns, assignment) =>
  sql`on conflict (${sql.raw(keyColumns)}) do update set ${assignment}`;

/** The cells of each column, or the one cell that all rows have there. Most columns of a batch of orders are such. */
export function cellsByColumn(rows: Cell[][]): (Cell | Cell[])[] {
  return (rows[0] ?? []).map((first, i) =>
    rows.every((row) => row[i] === first) ? first : rows.map((row) => row[i] as Cell),
  );
}
