import { setImmediate as nextTurn } from 'node:timers/promises';
import { MAX_COMMIT_ENTRIES } from '../domain/journal.js';
import { type Claim, failedOrder, type Outcome } from '../domain/order.js';
import { chunksOf } from '../domain/page.js';
import { Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import { type Batch, type ShardRef, TAKE_CLAIMS } from '../gate/gate.js';
import type { Follower } from './follower.js';
import type { Parts } from './parts.js';
import type { Waiters } from './waiters.js';

interface Recorded {
  outcomes: Outcome[];
  /** The journal number that a shard must have reached before it lets go of the claims. */
  seq: number;
}

/** Moves claims from the queue into the ledger. What is queued during one commit forms the next. */
export class Writer {
  /** For each sale that is being drained, the shards that have something new. */
  readonly #woken = new Map<string, Set<number>>();
  readonly #drains = new Set<Promise<void>>();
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
    const drain = this.#drain(uid, new Set([index])).finally(() => this.#drains.delete(drain));
    this.#drains.add(drain);
  }

  /** Finishes what it has been woken for. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#drains);
  }

  /** Records one batch from each of the shards. Returns those that may hold more. */
  async pass(sale: Sale, shards: ShardRef[]): Promise<ShardRef[]> {
    const all = await Promise.all(shards.map(async (shard) => ({ shard, batch: await this.parts.gate.take(shard) })));
    const taken = all.filter(({ batch }) => batch.claims.length > 0);
    const claims = taken.flatMap(({ batch }) => batch.claims);
    if (claims.length === 0) return [];

    const { outcomes, seq } = await this.#recordAll(sale, [...chunksOf(claims, MAX_COMMIT_ENTRIES)]);
    try {
      let start = 0;
      const settling = taken.map(({ shard, batch }) => {
        const own = outcomes.slice(start, start + batch.claims.length);
        start += own.length;
        return this.#settle(sale, shard, batch, { outcomes: own, seq });
      });
      await Promise.all(settling);
    } finally {
      this.waiters.deliver(outcomes);
    }
    return taken.filter(({ batch }) => batch.claims.length >= TAKE_CLAIMS).map(({ shard }) => shard);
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
        for (const { index } of await this.pass(sale, shards)) woken.add(index);
      }
    } catch (error) {
      // The claims stay in the queue, where the sweep finds them.
      this.parts.monitor.fault('writer', error);
    } finally {
      this.#woken.delete(uid);
    }
  }

  async #recordAll(sale: Sale, batches: Claim[][]): Promise<Recorded> {
    const all: Recorded = { outcomes: [], seq: 0 };
    for (const claims of batches) {
      const { outcomes, seq } = await this.#record(sale, claims);
      all.outcomes.push(...outcomes);
      all.seq = Math.max(all.seq, seq);
    }
    return all;
  }

  async #record(sale: Sale, claims: Claim[]): Promise<Recorded> {
    const { ledger, monitor, clock } = this.parts;
    try {
      const stopTimer = monitor.commitSeconds.startTimer();
      const committed = await this.follower.after(ledger.record(sale.id, claims).finally(stopTimer));
      if (committed instanceof Refusal) throw new Error(`Sale ${sale.id} is no longer in the ledger`);
      monitor.commitClaims.observe(claims.length);
      return { outcomes: committed.result, seq: committed.sale.head.seq };
    } catch (error) {
      if (!ledger.isDataFault(error)) throw error;
      // One value that the database cannot hold must fail its own claim, not the batch for ever.
      if (claims.length > 1) return this.#recordAll(sale, [...chunksOf(claims, Math.ceil(claims.length / 2))]);
      monitor.fault('writer', error);
      const fail = (claim: Claim) => ({
        claimId: claim.id,
        order: failedOrder(sale, claim, clock.now(), 'invalid_request'),
      });
      return { outcomes: claims.map(fail), seq: 0 };
    }
  }

  async #settle(sale: Sale, shard: ShardRef, batch: Batch, { outcomes, seq }: Recorded): Promise<void> {
    const settle = () => this.parts.gate.settle(shard, batch, seq, () => JSON.stringify(outcomes));
    if (await settle()) return;
    await this.follower.catchUp(sale.id, shard);
    await settle();
  }
}
