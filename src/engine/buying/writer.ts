import { setImmediate as nextTurn } from 'node:timers/promises';
import { isOrderEntry } from '../../domain/journal.js';
import type { Sale } from '../../domain/sale.js';
import { type Batch, type ShardRef, TAKE_CLAIMS } from '../../gate/gate.js';
import { writeNotice } from '../notice.js';
import type { Parts } from '../parts.js';
import { type Recorded, record } from '../recording.js';
import type { Follower } from '../sync/follower.js';
import type { Waiters } from './waiters.js';

/** While this many claims wait for a commit here, newer ones stay in the queue for any writer. */
const MAX_BACKLOG = 1000;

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

const claimsOf = (taken: Taken[]) => taken.flatMap(({ batch }) => batch.claims);
const countOf = (taken: Taken[]) => taken.reduce((sum, { batch }) => sum + batch.claims.length, 0);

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
    return this.#isOn && !this.#stopped && countOf(this.#backlogs.get(uid)?.taken ?? []) < MAX_BACKLOG;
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
   * Records one batch from each of the shards, and empties `waiting`. Returns the shards that may hold more as soon as
   * the commit is done, so that the next batch is under way while the gate and the buyers are told of this one.
   */
  async pass(
    sale: Sale,
    shards: ShardRef[],
    waiting: Taken[] = [],
  ): Promise<{ full: ShardRef[]; told: Promise<void> }> {
    const all = await Promise.all(shards.map(async (shard) => ({ shard, batch: await this.parts.gate.take(shard) })));
    const taken = [...waiting.splice(0), ...all.filter(({ batch }) => batch.claims.length > 0)];
    if (taken.length === 0) return { full: [], told: Promise.resolve() };
    const claims = claimsOf(taken);
    const recorded = await record(this.parts, sale, claims, () => {
      // While another instance held the sale, more may have gathered here than the commit was begun for.
      const late = countOf(waiting) >= claims.length ? waiting.splice(0) : [];
      taken.push(...late);
      return claimsOf(late);
    });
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
        for (const { index } of (await this.pass(sale, shards, taken)).full) woken.add(index);
      }
    } finally {
      this.#backlogs.delete(uid);
    }
  }

  async #tell(sale: Sale, taken: Taken[], { outcomes, commits }: Recorded): Promise<void> {
    // The gate holds these units already, so the buyers need not wait for it to hear of the commits.
    const shown = commits.map((committed) => this.follower.show(committed));
    const seq = commits.at(-1)?.sale.head.seq ?? 0;
    // Applying these commits drops the claims that they placed, so the gate need not look for those again.
    const entries = commits.flatMap(({ commit }) => commit?.entries ?? []);
    const placed = new Set(entries.filter(isOrderEntry).map(({ orderId }) => orderId));

    let start = 0;
    const settling = taken.map(async ({ shard, batch: { claims, receipts } }) => {
      // A second request for a claim that was answered here is rare, and finds its outcome in the ledger.
      const unheard = this.waiters.deliver(outcomes.slice(start, start + claims.length));
      start += claims.length;
      const rest = { receipts, claims: claims.filter(({ id }) => !placed.has(id)) };
      const settle = () =>
        this.parts.gate.settle(shard, rest, seq, unheard.length > 0 ? () => writeNotice(unheard) : undefined);
      if (await settle()) return;
      await this.follower.catchUp(sale.id, shard);
      await settle();
    });
    await Promise.all([...shown, ...settling]);
  }
}
