import type { LocksOptions } from './locks.js';

export type SqlDialect = 'mysql' | 'postgres' | 'sqlite';
export type SqlValue = string | number;
export type SqlRow = Record<string, unknown>;

/** All that the row lock needs of a database. */
export interface LockDatabase {
  dialect: SqlDialect;
  /** Runs one statement, with the dialect's own placeholders, and commits it. A write may return no rows. */
  query(text: string, values: SqlValue[]): Promise<SqlRow[]>;
}

/** A connection of one's own. */
export interface LockSession extends LockDatabase {
  /** Gives it back to its pool, or closes it if its state is unknown. */
  end(isBroken: boolean): void;
}

export interface LockPool extends LockDatabase {
  dialect: 'mysql' | 'postgres';
  session(): Promise<LockSession>;
}

export interface SqlLocksOptions extends LocksOptions {
  table?: string;
  /** False if a migration of yours makes the table. Otherwise the first lock does. */
  createTable?: boolean;
}

/** The database's clock in epoch microseconds, the same throughout one statement and in every time zone. */
export const NOW_MICROS: Record<SqlDialect, string> = {
  mysql: "timestampdiff(microsecond, '1970-01-01', utc_timestamp(6))",
  postgres: '(extract(epoch from statement_timestamp()) * 1000000)::bigint',
  sqlite: "cast((julianday('now') - 2440587.5) * 86400000000 as integer)",
};

/** Takes `?` for a placeholder in every dialect. */
export function run(database: LockDatabase, text: string, ...values: SqlValue[]): Promise<SqlRow[]> {
  let count = 0;
  return database.query(database.dialect === 'postgres' ? text.replaceAll('?', () => `$${++count}`) : text, values);
}

/** A table with a row for each lock's name. */
export class LockTable {
  readonly name: string;
  #ready: Promise<unknown> | undefined;

  constructor(
    private readonly database: LockDatabase,
    private readonly columns: string,
    { table, createTable = true }: SqlLocksOptions & { table: string },
  ) {
    if (!Object.hasOwn(NOW_MICROS, database?.dialect)) {
      throw new TypeError('Pass fromPg(pool), fromMysql(pool), or an object with a dialect and a query function.');
    }
    if (!/^[a-z_]\w{0,62}$/i.test(table))
      throw new TypeError('table must be up to 63 letters, digits and underscores.');
    this.name = table;
    if (!createTable) this.#ready = Promise.resolve();
  }

  ready(): Promise<unknown> {
    // Of two processes that make it at once, PostgreSQL fails one in spite of IF NOT EXISTS.
    this.#ready ??= this.#create()
      .catch(() => this.#create())
      .catch((error) => {
        this.#ready = undefined;
        throw error;
      });
    return this.#ready;
  }

  #create(): Promise<unknown> {
    // MySQL's text types ignore case or trailing spaces.
    const [text, engine] = this.database.dialect === 'mysql' ? ['varbinary', 'engine = InnoDB'] : ['varchar', ''];
    const definition = `name ${text}(200) not null primary key, ${this.columns}`;
    return run(this.database, `create table if not exists ${this.name} (${definition}) ${engine}`);
  }
}
