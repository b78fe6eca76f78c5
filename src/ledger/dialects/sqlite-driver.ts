import type { Database, Statement } from 'better-sqlite3';
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult } from 'kysely';
import type { Cell } from './dialect.js';
import { DetailsApart } from './sqlite-details.js';

/** A parameter that runs its statement once for each row. */
export class EachRow {
  constructor(
    readonly rows: Cell[][],
    /** Of the columns, in the order of the cells. */
    readonly names: string[],
  ) {}
}

/** Kysely's own SQLite driver prepares every statement anew, and can only begin deferred transactions. */
export class SqliteDriver implements Driver, DatabaseConnection {
  readonly #statements = new Map<string, Statement<unknown[]>>();
  readonly #waiting: (() => void)[] = [];
  readonly #details: DetailsApart;
  #busy = false;

  constructor(
    private readonly database: Database,
    private readonly begin: 'begin' | 'begin immediate',
  ) {
    this.#details = new DetailsApart(database);
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    if (this.#busy) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    this.#busy = true;
    return this;
  }

  async releaseConnection(): Promise<void> {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#busy = false;
  }

  async beginTransaction(): Promise<void> {
    this.#prepare(this.begin).run();
  }

  async commitTransaction(): Promise<void> {
    this.#prepare('commit').run();
  }

  async rollbackTransaction(): Promise<void> {
    // After a full disk SQLite has rolled back already, and a second rollback would hide the cause.
    if (this.database.inTransaction) this.#prepare('rollback').run();
  }

  async destroy(): Promise<void> {
    this.database.close();
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const statement = this.#prepare(sql);
    if (statement.reader) {
      const rows = statement.all(parameters) as (Row & object)[];
      this.#details.fillIn(rows);
      return { rows };
    }
    if (parameters[0] instanceof EachRow) {
      const at = parameters[0].names.indexOf('details');
      for (const row of parameters[0].rows)
        statement.run(at < 0 ? row : row.with(at, this.#details.store(row[at] as Cell)));
      return { rows: [] };
    }
    statement.run(parameters);
    return { rows: [] };
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield this.executeQuery<Row>(query);
  }

  #prepare(sql: string): Statement<unknown[]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      // Some pragmas act when they are prepared.
      if (!sql.startsWith('pragma')) this.#statements.set(sql, statement);
    }
    return statement;
  }
}
