import { CompiledQuery, sql } from 'kysely';
import type { Command, Decision } from '../../domain/commands/command.js';
import { serveNext } from '../../domain/commands/lines.js';
import type { Group } from '../../domain/group.js';
import type { Author } from '../../domain/journal.js';
import { canServe } from '../../domain/line.js';
import { NO_SUCH_SALE, Refusal } from '../../domain/refusal.js';
import type { Dialect } from '../dialects/dialect.js';
import { selectGroups } from '../sales/groups.js';
import { type Committed, LockedSale, writeJournals } from '../sales/locked-sale.js';
import type { Db, SaleRow } from '../tables.js';
import { PaymentsView, SaleView } from './sale-view.js';
import { MAX_SERVED, Workspace } from './workspace.js';
import { Writes } from './writes.js';

/** Characters in one batch's writes. MariaDB takes 16 MB in a packet, and a character can take three bytes. */
const MAX_SIZE = 4_000_000;

/** The answer to a command whose sale or group the batch could not lock. Nothing was decided. */
export const NOT_LOCKED = Symbol('not locked');

export class BatchTooLarge extends Error {}

export interface Plan {
  /** In order. */
  commands: Command<unknown>[];
  saleIds: string[];
  /** The groups that the sales are thought to be in. */
  groupIds: string[];
  /** Whether to wait for the group, or else the sales, if another process holds them. */
  waits: boolean;
  /** Called once the locks are held, for more commands of the same sales. */
  latecomers(): Command<unknown>[];
}

export interface Outcome {
  /** For each command and then each latecomer: its result, a refusal, the error that deciding it threw, or NOT_LOCKED. */
  answers: unknown[];
  /** The sales whose rows were read. */
  sales: Committed[];
  /** Passed over, because another process had them. */
  heldSaleIds: string[];
  heldGroupIds: string[];
}

/** One transaction: lock and read, decide in memory, write and commit. As a rule that is two round trips. */
export class Batch {
  readonly #workspace: Workspace;
  readonly #sales = new Map<string, SaleView>();
  #withoutSale: PaymentsView | undefined;
  #heldSaleIds = new Set<string>();
  #heldGroupIds: string[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly plan: Plan,
  ) {
    const { saleIds, groupIds } = plan;
    this.#workspace = new Workspace(dialect, { saleIds, groupIds, saleOf: (id) => this.#sales.get(id)?.sale });
  }

  run(): Promise<Outcome> {
    return this.dialect.db.connection().execute(async (db) => {
      try {
        await this.#lock(db);
        const answers = await this.#decideAll(db);
        const sales = await this.#commit(db, answers.length);
        return { answers, sales, heldSaleIds: [...this.#heldSaleIds], heldGroupIds: this.#heldGroupIds };
      } catch (error) {
        // This fails only if the connection is broken or the transaction is over. The first error is the one to report.
        await sql`rollback`.execute(db).catch(() => {});
        throw error;
      }
    });
  }

  /** The one lock order: groups, and then sales, each by id. */
  async #lock(db: Db): Promise<void> {
    const { dialect } = this;
    const { commands, saleIds, groupIds, waits } = this.plan;
    const locking = (isWaiting: boolean) => sql`order by id ${isWaiting ? dialect.forUpdate : dialect.skipLocked}`;
    const fromSales = sql`from doorbuster_sales ${dialect.byIndex('primary')} where ${dialect.oneOf('id', saleIds)}`;
    const hasGroups = groupIds.length > 0;
    const waitsForSales = waits && !hasGroups;
    this.#want(commands);
    const [, groupRows, saleRows, clock] = await this.#load(db, [
      CompiledQuery.raw(dialect.begin),
      hasGroups ? selectGroups(db).where(dialect.oneOf('id', groupIds)).modifyEnd(locking(waits)).compile() : undefined,
      sql`select * ${fromSales} ${locking(waitsForSales)}`.compile(db),
      sql`select ${dialect.now} as now`.compile(db),
    ]);

    const [{ now }] = clock as [{ now: number }];
    const groups = new Map((groupRows as Group[]).map((group) => [group.id, group]));
    for (const row of saleRows as SaleRow[]) {
      this.#sales.set(row.id, new SaleView(this.#workspace, now, new LockedSale(row, now), groups));
    }
    this.#withoutSale = new PaymentsView(this.#workspace, now);
    if (!waits) this.#heldGroupIds = groupIds.filter((id) => !groups.has(id));
    const missing = saleIds.filter((id) => !this.#sales.has(id));
    if (waitsForSales || missing.length === 0) return;
    // A shared batch leaves it to the next one to tell a sale that is held from one that does not exist.
    const existing = waits ? (await sql<{ id: string }>`select id ${fromSales}`.execute(db)).rows : undefined;
    this.#heldSaleIds = new Set(missing.filter((id) => !existing || existing.some((row) => row.id === id)));
  }

  #want(commands: Command<unknown>[]): void {
    this.#workspace.commands += commands.length;
    for (const command of commands) command.needs?.(this.#workspace);
  }

  /** Reads all that is wanted, after those of the `first` statements that are given. Returns the rows of each of those. */
  async #load(db: Db, first: (CompiledQuery | undefined)[] = []): Promise<unknown[][]> {
    const reads = this.#workspace.loader.takeReads();
    const queries = [...first, ...reads.map(({ query }) => query)].filter((query) => query !== undefined);
    const results = await this.dialect.send(db, queries);
    const firstRows = first.map((query) => (query && results.shift()) ?? []);
    for (const [i, read] of reads.entries()) read.take(results[i] as unknown[]);
    return firstRows;
  }

  async #decideAll(db: Db): Promise<unknown[]> {
    const { loader } = this.#workspace;
    const late = this.plan.latecomers();
    this.#want(late);
    const commands = this.plan.commands.concat(late);
    const answers: unknown[] = [];
    while (answers.length < commands.length) {
      const command = commands[answers.length] as Command<unknown>;
      const misses = loader.misses;
      const decision = this.#decide(command);
      if (loader.misses > misses) {
        // Decide the remaining commands too, only to learn which rows they lack, so that one round trip reads them
        // all.
        for (const later of commands.slice(answers.length + 1)) this.#decide(later);
        await this.#load(db);
      } else if (decision === NOT_LOCKED || decision instanceof Refusal || decision instanceof Error) {
        answers.push(decision);
      } else {
        answers.push(decision.result);
        const view = this.#sales.get(command.saleId);
        const author = { actor: command.actor, keyName: command.keyName ?? null };
        for (const change of decision.changes) (view ?? this.#withoutSale)?.apply(author, change);
        if (view && canServe(view.sale, view.now)) await this.#serveLine(db, view, author);
      }
    }
    return answers;
  }

  #decide(command: Command<unknown>): Decision<unknown> | Refusal | Error | typeof NOT_LOCKED {
    const view = this.#sales.get(command.saleId);
    try {
      if (view) return view.isLocked ? command.decide(view) : NOT_LOCKED;
      if (!this.#withoutSale || this.#heldSaleIds.has(command.saleId)) return NOT_LOCKED;
      return command.decideWithoutSale?.(this.#withoutSale) ?? NO_SUCH_SALE;
    } catch (error) {
      return error as Error;
    }
  }

  /** Whatever a command frees goes to the sale's line before the next command is decided. */
  async #serveLine(db: Db, view: SaleView, author: Author): Promise<void> {
    const { loader } = this.#workspace;
    while (view.isLocked && view.served < MAX_SERVED) {
      const misses = loader.misses;
      const changes = serveNext(view);
      if (loader.misses > misses) {
        await this.#load(db);
        continue;
      }
      if (changes.length === 0) return;
      for (const change of changes) view.apply(author, change);
      view.served++;
    }
  }

  async #commit(db: Db, commands: number): Promise<Committed[]> {
    const sales = Array.from(this.#sales.values(), ({ locked }) => locked);
    const writes = new Writes(this.dialect);
    this.#workspace.write(writes);
    writeJournals(writes, sales);
    writes.save(
      'doorbuster_sales',
      'id',
      sales.flatMap((sale) => sale.edited() ?? []),
    );
    if (writes.size > MAX_SIZE && commands > 1) throw new BatchTooLarge();
    await this.dialect.send(db, [...writes.queries, CompiledQuery.raw('commit')]);
    return sales;
  }
}
