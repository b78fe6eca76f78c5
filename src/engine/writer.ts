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

/** Moves claims from the queue into the ledger. What is queued during one commit forms the next. */
export class Writer {
  /** For each sale that is being drained, the shards that have something new. */
  readonly #woken = new Map<string, Set<number>>();
  readonly #underWay = new Set<Promise<void>>();
  #stopped = false;

  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
    private readonly waiters: Waiters,
  ) {}

  wake({ uid, index }: ShardRef): void {
    if (this.#stopped) return;
    const woken = this.#woken.get(uid);
    if (woken) {
      woken.add(index);
      return;
    }
    void this.#track(this.#drain(uid, new Set([index])));
  }

  /** Finishes what it has been woken for. */
  async stop(): Promise<void> {
    this.#stopped = true;
    while (this.#underWay.size > 0) await Promise.all(this.#underWay);
  }

  /**
   * Records one batch from each of the shards. Returns those that may hold more as soon as the commit is done, so
   * that the next batch is under way while the gate and the buyers are told of this one.
   */
  async pass(sale: Sale, shards: ShardRef[]): Promise<{ full: ShardRef[]; told: Promise<void> }> {
    const all = await Promise.all(shards.map(async (shard) => ({ shard, batch: await this.parts.gate.take(shard) })));
    const taken = all.filter(({ batch }) => batch.claims.length > 0);
    const claims = taken.flatMap(({ batch }) => batch.claims);
    const recorded = await this.#recordAll(sale, [...chunksOf(claims, MAX_COMMIT_ENTRIES)]);
    const full = taken.filter(({ batch }) => batch.claims.length >= TAKE_CLAIMS).map(({ shard }) => shard);
    return { full, told: this.#track(this.#tell(sale, taken, recorded)) };
  }

  #track(work: Promise<void>): Promise<void> {
    // After a fault the claims stay in the queue, where the sweep finds them.
    const tracked = work
      .catch((error) => this.parts.monitor.fault('writer', error))
      .finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  async #drain(uid: string, woken: Set<number>): Promise<void> {
    this.#woken.set(uid, woken);
    try {
      while (woken.size > 0) {
        await nextTurn();
        // Unknown if it is very new, or belongs to another database on the same Redis.
        const sale = this.parts.catalog.byUid(uid);
        if (!sale) return;
        const shards = Array.from(woken, (index) => ({ uid, index }));
        woken.clear();
        for (const { index } of (await this.pass(sale, shards)).full) woken.add(index);
      }
    } finally {
      this.#woken.delete(uid);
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
    for (const committed of commits) await this.follower.show(committed);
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
    await Promise.all(settling);
  }
}
