import { type Backend, type Grant, lessDrift, type Request } from './backend.js';
import { Locks } from './locks.js';
import { type LockDatabase, LockTable, NOW_MICROS, run, type SqlDialect, type SqlLocksOptions } from './sql.js';
import { pollPauseMs, Waiting } from './waiting.js';

const COLUMNS = 'owner varchar(36) not null, token bigint not null, expires_at_micros bigint not null';

function statementsFor(dialect: SqlDialect, table: string) {
  const now = NOW_MICROS[dialect];
  const isFree = `${table}.expires_at_micros <= ${now}`;
  // MySQL assigns from left to right, and each condition must still see the old expiry.
  const takeOver =
    dialect === 'mysql'
      ? `on duplicate key update
           token = if(${isFree}, token + 1, token),
           owner = if(${isFree}, values(owner), owner),
           expires_at_micros = if(${isFree}, values(expires_at_micros), expires_at_micros)`
      : `on conflict (name) do update
           set token = ${table}.token + 1, owner = excluded.owner, expires_at_micros = excluded.expires_at_micros
           where ${isFree}`;
  return {
    take: `insert into ${table} (name, owner, token, expires_at_micros) values (?, ?, 1, ${now} + ?) ${takeOver}`,
    read: `select token from ${table} where name = ? and owner = ?`,
    renew: `update ${table} set expires_at_micros = ${now} + ? where name = ? and owner = ?`,
    // The row stays, since it holds the last token.
    release: `update ${table} set owner = '', expires_at_micros = 0 where name = ? and owner = ?`,
  };
}

/** Judges each write by reading the row back, since drivers disagree on what an affected row is. */
class RowBackend implements Backend {
  readonly #waiting = new Waiting();
  readonly #sql: ReturnType<typeof statementsFor>;

  constructor(
    private readonly database: LockDatabase,
    private readonly table: LockTable,
  ) {
    this.#sql = statementsFor(database.dialect, table.name);
  }

  async acquire(name: string, request: Request): Promise<Grant | undefined> {
    await this.table.ready();
    return this.#waiting.until(name, request.giveUp, () => this.#attempt(name, request));
  }

  async close(): Promise<void> {}

  async #attempt(name: string, { owner, leaseMs }: Request): Promise<Grant | number> {
    const { database } = this;
    const leaseMicros = leaseMs * 1000;
    const readOwnRow = async () => (await run(database, this.#sql.read, name, owner))[0];
    const askedAt = performance.now();
    await run(database, this.#sql.take, name, owner, leaseMicros);
    const row = await readOwnRow();
    if (!row) return pollPauseMs();
    return {
      token: Number(row.token),
      askedAt,
      validMs: lessDrift(leaseMs),
      renew: async () => {
        await run(database, this.#sql.renew, leaseMicros, name, owner);
        return (await readOwnRow()) !== undefined;
      },
      release: async () => {
        await run(database, this.#sql.release, name, owner);
        this.#waiting.wake(name);
        return true;
      },
    };
  }
}

/** A unique row with an expiry, by the database's clock. Holding one takes no connection. */
export function rowLocks(database: LockDatabase, options: SqlLocksOptions = {}): Locks {
  const table = new LockTable(database, COLUMNS, { ...options, table: options.table ?? 'doorbuster_locks' });
  return Locks.over(new RowBackend(database, table), options);
}
