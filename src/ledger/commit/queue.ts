import type { Command } from '../../domain/commands/command.js';
import { groupBy } from '../../domain/page.js';
import type { Refusal } from '../../domain/refusal.js';
import type { Sale } from '../../domain/sale.js';
import { type Dialect, isWorthRepeating } from '../dialects/dialect.js';
import { MAX_TRIES } from '../retrying.js';
import type { Committed } from '../sales/locked-sale.js';
import { Backlog, MAX_BATCH, type Ticket } from './backlog.js';
import { Batch, BatchTooLarge, NOT_LOCKED, type Outcome } from './batch.js';
import { Contests } from './contests.js';

/** The most batches that may wait for a lock at once. Each takes a connection of the pool. */
const MAX_ALONE = 3;
/** By then the caller is about to give up, and the work would only add to the overload. */
const MAX_WAIT_MS = 8000;

/** Told of each commit before any of its callers. What it returns for a sale is passed on to them as `shown`. */
export type AfterCommit = (sales: Committed[], batch: { commands: number; ms: number }) => Map<string, Promise<void>>;

export interface Answers<Result> {
  answers: (Result | Refusal | Error)[];
  /** As the last batch with any of the commands left it. */
  sale: Sale | undefined;
  shown: Promise<void> | undefined;
}

interface Caller extends Answers<unknown> {
  askedAt: number;
  unanswered: number;
  done(answers: Answers<unknown>): void;
}

/** No sale's id has a space. */
const groupLock = (groupId: string) => `group ${groupId}`;

/**
 * The one way to write to a sale. What arrives during one batch forms the next, over all sales. That shared batch
 * passes over a sale that another process holds, which then waits for its lock alone.
 */
export class CommitQueue {
  readonly #backlog = new Backlog<Caller>();
  /** The group that each sale was last seen in. Looking first would cost every batch a round trip. */
  readonly #groupIds = new Map<string, string>();
  /** The sales and locks of the batches under way. */
  readonly #busy = new Set<string>();
  readonly #contests = new Contests();
  #isSharing = false;
  #alone = 0;
  #isScheduled = false;
  #retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly dialect: Dialect,
    private readonly afterCommit: AfterCommit = () => new Map(),
  ) {}

  /** Resolves once the command is committed and the gate has been told. */
  async run<Result>(command: Command<Result>): Promise<Result | Refusal> {
    const { answers, shown } = await this.runAll([command]);
    if (answers[0] instanceof Error) throw answers[0];
    if (shown) await shown;
    return answers[0] as Result | Refusal;
  }

  /** Commands of one sale, at least one. Each succeeds or fails by itself, and this never rejects. */
  runAll<Result>(commands: Command<Result>[]): Promise<Answers<Result>> {
    return new Promise<Answers<unknown>>((done) => {
      const caller: Caller = {
        answers: new Array(commands.length),
        sale: undefined,
        shown: undefined,
        askedAt: performance.now(),
        unanswered: commands.length,
        done,
      };
      const saleId = commands[0]?.saleId ?? '';
      if (this.#backlog.hasRoom(saleId)) {
        for (const [index, command] of commands.entries()) this.#backlog.add(command, caller, index);
        this.#schedule();
      } else {
        caller.answers.fill(new Error(`Too much is waiting for sale ${saleId}`));
        done(caller);
      }
    }) as Promise<Answers<Result>>;
  }

  /** The sales of a group share its lock. */
  #lockOf(saleId: string): string {
    const groupId = this.#groupIds.get(saleId);
    return groupId === undefined ? saleId : groupLock(groupId);
  }

  /** The requests that have already arrived are read first, or a synchronous database would never see a batch. */
  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      this.#dispatch();
    });
  }

  #dispatch(): void {
    const now = performance.now();
    let retryAt = Infinity;
    const isResting = (lock: string) => {
      const until = this.#contests.retryAt(lock) ?? 0;
      if (until > now) retryAt = Math.min(retryAt, until);
      return until > now;
    };
    // A sale of a group is never waited for, since that would hold up the rest of the group.
    const ready = [...this.#backlog.saleIds()].filter(
      (id) => !this.#busy.has(id) && !this.#busy.has(this.#lockOf(id)) && !(this.#groupIds.has(id) && isResting(id)),
    );
    const byLock = groupBy(ready, (saleId) => this.#lockOf(saleId));
    const shared: string[] = [];
    for (const [lock, saleIds] of byLock) {
      const goesAlone = byLock.size === 1 || this.#contests.retryAt(lock) !== undefined;
      if (goesAlone && this.#alone < MAX_ALONE) void this.#start(saleIds, true);
      else if (!isResting(lock)) shared.push(...saleIds);
    }
    if (shared.length > 0 && !this.#isSharing) void this.#start(shared, false);
    clearTimeout(this.#retry);
    if (retryAt < Infinity) this.#retry = setTimeout(() => this.#schedule(), retryAt - now);
  }

  async #start(candidates: string[], isAlone: boolean): Promise<void> {
    const tickets = this.#take(candidates, MAX_BATCH);
    const saleIds = [...new Set(tickets.map(({ command }) => command.saleId))];
    const names = saleIds.flatMap((saleId) => [saleId, this.#lockOf(saleId)]);
    for (const name of names) this.#busy.add(name);
    if (isAlone) this.#alone++;
    else this.#isSharing = true;
    try {
      if (tickets.length > 0) await this.#commit(tickets, saleIds, isAlone);
    } finally {
      for (const name of names) this.#busy.delete(name);
      if (isAlone) this.#alone--;
      else this.#isSharing = false;
      this.#schedule();
    }
  }

  #take(saleIds: string[], limit: number): Ticket<Caller>[] {
    const askedSince = performance.now() - MAX_WAIT_MS;
    return this.#backlog.take(saleIds, limit).filter((ticket) => {
      if (ticket.caller.askedAt >= askedSince) return true;
      answer(ticket, new Error(`The wait for sale ${ticket.command.saleId} was too long`));
      return false;
    });
  }

  async #commit(tickets: Ticket<Caller>[], saleIds: string[], waits: boolean): Promise<void> {
    const startedAt = performance.now();
    const batch = new Batch(this.dialect, {
      commands: tickets.map(({ command }) => command),
      saleIds,
      groupIds: [...new Set(saleIds.flatMap((saleId) => this.#groupIds.get(saleId) ?? []))],
      waits,
      latecomers: () => (waits ? this.#addLatecomers(tickets, saleIds) : []),
    });
    let outcome: Outcome;
    try {
      outcome = await batch.run();
    } catch (error) {
      this.#recover(tickets, error as Error, waits);
      return;
    }
    const shown = this.afterCommit(outcome.sales, { commands: tickets.length, ms: performance.now() - startedAt });
    this.#learn(saleIds, outcome);
    this.#answerAll(tickets, outcome, shown);
  }

  /** Adds the commands that arrived while this batch waited for its lock, if they would at least double it. */
  #addLatecomers(tickets: Ticket<Caller>[], saleIds: string[]): Command<unknown>[] {
    const waiting = saleIds.reduce((sum, saleId) => sum + this.#backlog.sizeOf(saleId), 0);
    if (waiting < tickets.length) return [];
    const late = this.#take(saleIds, Math.min(...tickets.map(({ maxBatch }) => maxBatch)) - tickets.length);
    tickets.push(...late);
    return late.map(({ command }) => command);
  }

  /** Notes which locks were held elsewhere, and which group each sale is in. */
  #learn(saleIds: string[], { sales, heldSaleIds, heldGroupIds }: Outcome): void {
    const tried = saleIds.flatMap((saleId) => [saleId, this.#lockOf(saleId)]);
    this.#contests.note(tried, new Set([...heldSaleIds, ...heldGroupIds.map(groupLock)]));
    for (const { sale } of sales) {
      if (sale.terms.groupId === null) this.#groupIds.delete(sale.id);
      else this.#groupIds.set(sale.id, sale.terms.groupId);
    }
  }

  #answerAll(tickets: Ticket<Caller>[], { answers, sales }: Outcome, shown: Map<string, Promise<void>>): void {
    const byId = new Map(sales.map(({ sale }) => [sale.id, sale]));
    this.#backlog.putBack(tickets.filter((_, i) => answers[i] === NOT_LOCKED));
    for (const [i, ticket] of tickets.entries()) {
      if (answers[i] === NOT_LOCKED) continue;
      ticket.caller.sale = byId.get(ticket.command.saleId);
      ticket.caller.shown = shown.get(ticket.command.saleId);
      answer(ticket, answers[i]);
    }
  }

  /** Nothing of the batch was written, unless the connection broke at the commit. That is never tried again. */
  #recover(tickets: Ticket<Caller>[], error: Error, wasAlone: boolean): void {
    const fault = this.dialect.faultOf(error);
    // Stored JSON that cannot be read is, like a bad value, the trouble of one command or one sale.
    const isOwn =
      fault === 'data' ||
      fault === 'duplicate' ||
      fault === 'check' ||
      error instanceof BatchTooLarge ||
      error instanceof SyntaxError;
    const again: Ticket<Caller>[] = [];
    for (const ticket of tickets) {
      if (isOwn && tickets.length > 1) ticket.maxBatch = Math.ceil(tickets.length / 2);
      else if (isWorthRepeating(fault) || fault === 'duplicate' || (fault === 'locked' && !wasAlone)) ticket.tries++;
      else ticket.tries = MAX_TRIES;
      if (ticket.tries < MAX_TRIES) again.push(ticket);
      else answer(ticket, error);
    }
    if (fault === 'locked') {
      // Any of their rows may be the one that is held, so each goes on alone.
      const locks = new Set(again.map(({ command }) => this.#lockOf(command.saleId)));
      this.#contests.note(locks, locks);
    }
    this.#backlog.putBack(again);
  }
}

function answer({ caller, index }: Ticket<Caller>, value: unknown): void {
  caller.answers[index] = value;
  if (--caller.unanswered === 0) caller.done(caller);
}
