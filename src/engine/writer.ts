import { setImmediate as nextTurn } from 'node:timers/promises';
import { isOrderEntry, MAX_COMMIT_ENTRIES } from '../domain/journal.js';
import { type Claim, failedOrder, type Outcome } from '../domain/order.js';
import { chunksOf } from '../domain/page.js';
import { Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import { type Batch, type ShardRef, TAKE_CLAIMS } from '../gate/gate.js';
import type { Committed } from '../ledger/change.js';
import type { Follower } from './follower.js';
import { writeNotice } from './notice.js';
import type { Parts } from './parts.js';
import type { Waiters } from './waiters.js';

interface Recorded {
  outcomes: Outcome[];
  commits: Committed<unknown>[];
}

interface Taken {
  shard: ShardRef;
  batch: Batch;
}

/** A sale's work for the next commit. */
interface Backlog {
  /** The shards that have something new. */
  woken: Set<number>;
  /** What the calls that admitted it have taken already. */
  taken: Taken[];
}

const claimsIn = (taken: Taken[]) => taken.reduce((sum, { batch }) => sum + batch.claims.length, 0);

/** Moves claims from the queue into the ledger. What is queued during one commit forms the next. */
export class Writer {
  /** For each sale that is being drained. */
  readonly #backlogs = new Map<string, Backlog>();
  readonly #underWay = new Set<Promise<void>>();
  #isOn = false;
  #stopped = false;

  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
    private readonly waiters: Waiters,
  ) {}

  /** From now on it has room for what this instance admits. */
  start(): void {
    this.#isOn = true;
  }

  hasRoom({ uid }: ShardRef): boolean {
    return this.#isOn && !this.#stopped && claimsIn(this.#backlogs.get(uid)?.taken ?? []) < MAX_COMMIT_ENTRIES;
  }

  accept(shard: ShardRef, batch: Batch): void {
    if (batch.claims.length > 0) this.#add(shard, ({ taken }) => taken.push({ shard, batch }));
  }

  wake(shard: ShardRef): void {
    this.#add(shard, ({ woken }) => woken.add(shard.index));
  }

  /** Finishes what it has been given or woken for. */
  async stop(): Promise<void> {
    this.#stopped = true;
    while (this.#underWay.size > 0) await Promise.all(this.#underWay);
  }

  /**
   * Records what is given, and one batch from each of the shards. Returns those that may hold more as soon as the
   * commit is done, so that the next batch is under way while the gate and the buyers are told of this one.
   */
  async pass(sale: Sale, shards: ShardRef[], given: Taken[] = []): Promise<{ full: ShardRef[]; told: Promise<void> }> {
    const all = await Promise.all(shards.map(async (shard) => ({ shard, batch: await this.parts.gate.take(shard) })));
    const taken = [...given, ...all.filter(({ batch }) => batch.claims.length > 0)];
    const claims = taken.flatMap(({ batch }) => batch.claims);
    const recorded = await this.#recordAll(sale, [...chunksOf(claims, MAX_COMMIT_ENTRIES)]);
    const full = all.filter(({ batch }) => batch.claims.length >= TAKE_CLAIMS).map(({ shard }) => shard);
    return { full, told: this.#track(this.#tell(sale, taken, recorded)) };
  }

  #add({ uid }: ShardRef, add: (backlog: Backlog) => void): void {
    if (this.#stopped) return;
    const running = this.#backlogs.get(uid);
    const backlog = running ?? { woken: new Set(), taken: [] };
    add(backlog);
    if (!running) void this.#track(this.#drain(uid, backlog));
  }

  #track(work: Promise<void>): Promise<void> {
    // After a fault the claims stay in the queue, where the sweep finds them.
    const tracked = work
      .catch((error) => this.parts.monitor.fault('writer', error))
      .finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  async #drain(uid: string, backlog: Backlog): Promise<void> {
    const { woken, taken } = backlog;
    this.#backlogs.set(uid, backlog);
    try {
      while (woken.size > 0 || taken.length > 0) {
        // What was admitted here has had its turn to gather.
        if (taken.length === 0) await nextTurn();
        // Unknown if it is very new, or belongs to another database on the same Redis.
        const sale = this.parts.catalog.byUid(uid);
        if (!sale) return;
        const shards = Array.from(woken, (index) => ({ uid, index }));
        woken.clear();
        for (const { index } of (await this.pass(sale, shards, taken.splice(0))).full) woken.add(index);
      }
    } finally {
      this.#backlogs.delete(uid);
    }
  }

  async #recordAll(sale: Sale, batches: Claim[][]): Promise<Recorded> {
    const all: Recorded = { outcomes: [], commits: [] };
    for (const claims of batches) {
      const { outcomes, commits } = await this.#record(sale, claims);
      all.outcomes.push(...outcomes);
      all.commits.push(...commits);
    }
    return all;
  }

  async #record(sale: Sale, claims: Claim[]): Promise<Recorded> {
    const { ledger, monitor, clock } = this.parts;
    try {
      const stopTimer = monitor.commitSeconds.startTimer();
      const committed = await ledger.record(sale.id, claims);
      if (committed instanceof Refusal) throw new Error(`Sale ${sale.id} is no longer in the ledger`);
      stopTimer();
      monitor.commitClaims.observe(claims.length);
      return { outcomes: committed.result, commits: [committed] };
    } catch (error) {
      if (!ledger.isDataFault(error)) throw error;
      // One value that the database cannot hold must fail its own claim, not the batch for ever.
      if (claims.length > 1) return this.#recordAll(sale, [...chunksOf(claims, Math.ceil(claims.length / 2))]);
      monitor.fault('writer', error);
      const fail = (claim: Claim) => ({
        claimId: claim.id,
        order: failedOrder(sale, claim, clock.now(), 'invalid_request'),
      });
      return { outcomes: claims.map(fail), commits: [] };
    }
  }

  async #tell(sale: Sale, taken: Taken[], { outcomes, commits }: Recorded): Promise<void> {
    if (outcomes.length === 0) return;
    // The gate holds these units already, so the buyers need not wait for it to hear of the commits.
    const shown = commits.map((committed) => this.follower.show(committed));
    const seq = commits.at(-1)?.sale.head.seq ?? 0;
    // Applying these commits drops the claims that they placed, so the gate need not look for those again.
    const entries = commits.flatMap(({ commit }) => commit?.entries ?? []);
    const placed = new Set(entries.filter(isOrderEntry).map(({ orderId }) => orderId));

    let start = 0;
    const settling = taken.map(async ({ shard, batch: { claims, receipts } }) => {
      const own = outcomes.slice(start, start + claims.length);
      start += claims.length;
      const rest = { receipts, claims: claims.filter(({ id }) => !placed.has(id)) };
      const settle = () => this.parts.gate.settle(shard, rest, seq, () => writeNotice(own));
      if (await settle()) return;
      await this.follower.catchUp(sale.id, shard);
      await settle();
    });
    this.waiters.deliver(outcomes);
    await Promise.all([...shown, ...settling]);
  }
}
