import { type Backend, type Grant, lessDrift, type Request } from './backend.js';
import { Locks } from './locks.js';
import { type LockPool, type LockSession, LockTable, NOW_MICROS, run, type SqlLocksOptions } from './sql.js';
import { Waiting } from './waiting.js';

/**
 * The lease is the server's limit on an idle connection. A wait is cut into seconds, the least that MySQL can do, so
 * that one which was given up soon frees its connection.
 */
const DIALECTS = {
  postgres: {
    begin: (leaseMs: number) => [
      'begin isolation level read committed',
      `set local lock_timeout = '1s'`,
      `set local idle_in_transaction_session_timeout = ${leaseMs}`,
    ],
    commit: ['commit'],
    ifMissing: 'on conflict do nothing',
  },
  mysql: {
    begin: (leaseMs: number) => [
      'set @doorbuster_wait = @@session.innodb_lock_wait_timeout, @doorbuster_idle = @@session.wait_timeout',
      `set innodb_lock_wait_timeout = 1, wait_timeout = ${Math.ceil(leaseMs / 1000)}`,
      // No gap locks, which would keep other names from being added.
      'set transaction isolation level read committed',
      'begin',
    ],
    commit: ['commit', 'set innodb_lock_wait_timeout = @doorbuster_wait, wait_timeout = @doorbuster_idle'],
    ifMissing: 'on duplicate key update name = name',
  },
};

const STILL_TAKEN = ['55P03', 'ER_LOCK_WAIT_TIMEOUT', 'ER_LOCK_DEADLOCK'];

class ForUpdateBackend implements Backend {
  readonly #waiting = new Waiting();

  constructor(
    private readonly pool: LockPool,
    private readonly table: LockTable,
  ) {}

  async acquire(name: string, { leaseMs, giveUp }: Request): Promise<Grant | undefined> {
    await this.table.ready();
    return this.#waiting.until(name, giveUp, (isRetry) => {
      const attempt = this.#attempt(name, leaseMs, isRetry);
      return isRetry ? unlessGivenUp(attempt, giveUp) : attempt;
    });
  }

  async close(): Promise<void> {}

  async #attempt(name: string, leaseMs: number, blocks: boolean): Promise<Grant | number> {
    const session = await this.pool.session();
    try {
      const askedAt = await this.#lockRow(session, name, leaseMs, blocks);
      if (askedAt !== undefined) return await this.#grant(session, name, leaseMs, askedAt);
    } catch (error) {
      if (!STILL_TAKEN.includes(String((error as { code?: string }).code))) {
        session.end(true);
        throw error;
      }
    }
    await this.#end(session);
    return 0;
  }

  /** Returns when the row became ours, if it did. */
  async #lockRow(session: LockSession, name: string, leaseMs: number, blocks: boolean): Promise<number | undefined> {
    const { ifMissing } = DIALECTS[this.pool.dialect];
    const select = `select 1 from ${this.table.name} where name = ?`;
    if ((await run(session, select, name)).length === 0) {
      // Committed before it is locked: FOR UPDATE locks nothing if there is no row, and cannot skip an uncommitted one.
      await this.#begin(session, leaseMs);
      await run(session, `insert into ${this.table.name} (name, token) values (?, 0) ${ifMissing}`, name);
      await this.#commit(session);
    }
    await this.#begin(session, leaseMs);
    const rows = await run(session, `${select} for update ${blocks ? '' : 'skip locked'}`, name);
    return rows.length > 0 ? performance.now() : undefined;
  }

  async #grant(session: LockSession, name: string, leaseMs: number, askedAt: number): Promise<Grant> {
    // A holder that dies has its update rolled back. The clock then keeps the next token above its own.
    const next = `greatest(token + 1, ${NOW_MICROS[session.dialect]})`;
    await run(session, `update ${this.table.name} set token = ${next} where name = ?`, name);
    const [row] = await run(session, `select token from ${this.table.name} where name = ?`, name);
    return {
      token: Number(row?.token),
      askedAt,
      validMs: lessDrift(leaseMs),
      // The lock is the connection's, so any failure is final.
      renew: () => run(session, 'select 1').then(Boolean, () => false),
      release: () => this.#end(session),
    };
  }

  async #begin(session: LockSession, leaseMs: number): Promise<void> {
    for (const statement of DIALECTS[this.pool.dialect].begin(leaseMs)) await run(session, statement);
  }

  async #commit(session: LockSession): Promise<void> {
    for (const statement of DIALECTS[this.pool.dialect].commit) await run(session, statement);
  }

  /** False if the connection had ended, and its lock with it. */
  async #end(session: LockSession): Promise<boolean> {
    try {
      await this.#commit(session);
    } catch {
      session.end(true);
      return false;
    }
    session.end(false);
    return true;
  }
}

/** The server cannot be told to stop waiting. If it grants the lock afterwards, the lock is given straight back. */
function unlessGivenUp(attempt: Promise<Grant | number>, giveUp: AbortSignal): Promise<Grant | number> {
  return new Promise((resolve, reject) => {
    const stop = () => resolve(0);
    giveUp.addEventListener('abort', stop);
    attempt
      .then((result) => {
        if (giveUp.aborted && typeof result !== 'number') void result.release();
        else resolve(result);
      }, reject)
      .finally(() => giveUp.removeEventListener('abort', stop));
  });
}

/** `SELECT … FOR UPDATE` in a transaction that stays open. Each lock takes one of the pool's connections. */
export function forUpdateLocks(pool: LockPool, options: SqlLocksOptions = {}): Locks {
  if (typeof pool?.session !== 'function') throw new TypeError('Pass fromPg(pool) or fromMysql(pool).');
  const name = options.table ?? 'doorbuster_for_update_locks';
  const table = new LockTable(pool, 'token bigint not null', { ...options, table: name });
  return Locks.over(new ForUpdateBackend(pool, table), options);
}
