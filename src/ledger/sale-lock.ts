import type { RawBuilder } from 'kysely';
import type { Actor } from '../domain/journal.js';
import { Refusal } from '../domain/refusal.js';
import { Change, type Committed } from './change.js';
import type { Dialect } from './dialects/dialect.js';
import { selectGroups } from './groups.js';
import { serveLine } from './line-writes.js';
import type { Db } from './tables.js';
import { Turns } from './turns.js';

const MAX_TRIES = 4;

export type Written<Result> = Promise<Committed<Result> | Refusal>;
/** It must return a refusal before it has written anything. */
export type Write<Result> = (change: Change, firstRows: unknown[] | undefined) => Promise<Result | Refusal>;

interface Manner {
  /** It goes ahead of the writes that wait for the sale. */
  isUrgent?: boolean;
  /** Sent with the lock. The write gets its rows. */
  firstRead?: RawBuilder<unknown>;
}

export async function transact<Result>(dialect: Dialect, run: (tx: Db) => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await dialect.db.transaction().execute(run);
    } catch (error) {
      if (tries === MAX_TRIES || dialect.faultOf(error) !== 'conflict') throw error;
    }
  }
}

/** The one lock order: the group, if there is one, and then the sale. */
export class SaleLock {
  readonly #turns = new Turns();
  /** The group that each sale was last seen in. Looking first would cost every ordinary sale a read. */
  readonly #groupIds = new Map<string, string>();

  constructor(private readonly dialect: Dialect) {}

  /** Whatever the write frees goes to the sale's line, in the same transaction. */
  async change<Result>(
    saleId: string,
    actor: Actor,
    write: Write<Result>,
    { isUrgent, firstRead }: Manner = {},
  ): Written<Result> {
    for (;;) {
      const groupId = this.#groupIds.get(saleId);
      const attempt = () => transact(this.dialect, (tx) => this.#attempt(tx, saleId, groupId, actor, write, firstRead));
      const written = await this.#turns.take(groupId ? `group ${groupId}` : `sale ${saleId}`, attempt, isUrgent);
      if (written) return written;
    }
  }

  /** Nothing, with nothing written, if the sale is not in the group that was expected. */
  async #attempt<Result>(
    tx: Db,
    saleId: string,
    groupId: string | undefined,
    actor: Actor,
    write: Write<Result>,
    firstRead: Manner['firstRead'],
  ) {
    const { dialect } = this;
    const group = groupId
      ? await selectGroups(tx).where('id', '=', groupId).modifyEnd(dialect.forUpdate).executeTakeFirst()
      : undefined;
    const locked = await Change.lock(dialect, tx, saleId, group, firstRead);
    if (!locked) return new Refusal('not_found', 'There is no such sale.');
    const { change, firstRows } = locked;
    const { sale } = change;
    const actual = sale.terms.groupId ?? undefined;
    if (actual !== groupId) {
      if (actual) this.#groupIds.set(saleId, actual);
      else this.#groupIds.delete(saleId);
      return undefined;
    }

    const result = await write(change, firstRows);
    if (result instanceof Refusal) return result;
    // An edit may have moved the sale to a group that is not locked. The line's own job then serves it.
    if (sale.line.size > 0 && (sale.terms.groupId ?? undefined) === groupId) await serveLine(change);
    return change.save(actor, result);
  }
}
