import { setImmediate as nextTurn } from 'node:timers/promises';
import { deltaOf, emptyDelta } from '../../domain/delta.js';
import type { Commit } from '../../domain/journal.js';
import { availableOf, type Sale, sameHead } from '../../domain/sale.js';
import { type ShardRef, type ShardState, shardName } from '../../gate/gate.js';
import type { Committed } from '../../ledger/sales/locked-sale.js';
import { needsGate, type Parts, shardsOf } from '../parts.js';

const MAX_RESETS = 3;

export function isLevel(state: ShardState, sale: Sale): boolean {
  return state.status === 'open' && sameHead(state.head, sale.head) && state.free === availableOf(sale.counts);
}

/**
 * Keeps the gate in step with the journal. Loading, catching up and rebuilding are all one "walk": read the commits
 * after the shard's head, and apply them.
 */
export class Follower {
  readonly #walks = new Map<string, { running: Promise<void>; next?: Promise<void> }>();
  #stopped = false;

  constructor(private readonly parts: Pick<Parts, 'clock' | 'gate' | 'ledger' | 'monitor'>) {}

  /**
   * Shows a transaction's commits to the gate. A gate that is away is no failure: the write is committed, and the sweep
   * will bring the gate level.
   */
  async show({ sale, commits }: Committed): Promise<void> {
    await Promise.all(shardsOf(sale).map((shard) => this.#apply(sale, shard, commits))).catch((error) =>
      this.parts.monitor.fault('follower', error),
    );
  }

  /** Brings a shard up to the ledger as it is now. Callers share a walk, but never one that began before their call. */
  catchUp(saleId: string, shard: ShardRef): Promise<void> {
    const name = shardName(shard);
    const walk = this.#walks.get(name);
    if (walk) {
      const again = () => this.catchUp(saleId, shard);
      walk.next ??= walk.running.then(again, again);
      return walk.next;
    }
    const running = this.#walk(saleId, shard).finally(() => this.#walks.delete(name));
    this.#walks.set(name, { running });
    return running;
  }

  /** Starts `catchUp` and returns its promise, or undefined if one is already under way. It never rejects. */
  nudge(saleId: string, shard: ShardRef): Promise<void> | undefined {
    if (this.#walks.has(shardName(shard))) return undefined;
    return this.catchUp(saleId, shard).catch((error) => this.parts.monitor.fault('follower', error));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.allSettled([...this.#walks.values()].map(({ running }) => running));
  }

  async #apply(sale: Sale, shard: ShardRef, commits: Commit[]): Promise<void> {
    const { after } = commits[0] as Commit;
    const needed = needsGate(sale, this.parts.clock.now());
    const isFirst = after.seq === 0;
    if (isFirst && !needed) return;
    const state = await this.parts.gate.apply(shard, deltaOf(after, commits, shard.index, sale.shards), isFirst);
    if (state.status === 'open' && state.head.seq >= sale.head.seq) return;
    if (needed || state.status !== 'empty') await this.catchUp(sale.id, shard);
  }

  async #walk(saleId: string, shard: ShardRef): Promise<void> {
    const { gate, ledger, monitor } = this.parts;
    // The shard is always read before the ledger, so it can be ahead only if it follows another history.
    let state = await gate.state(shard);
    const wasOpen = state.status === 'open';
    let resets = 0;
    while (!this.#stopped) {
      const sale = await ledger.read.sale(saleId);
      if (sale?.uid !== shard.uid || isLevel(state, sale)) return;

      const behind = state.head.seq < sale.head.seq;
      const commits = behind ? await ledger.read.commitsAfter(saleId, state.head.seq) : [];
      if (state.status === 'damaged' || !sameHead(commits[0]?.after ?? sale.head, state.head)) {
        if (++resets > MAX_RESETS) throw new Error(`The journal of sale ${saleId} cannot be followed. Run an audit.`);
        if (await gate.drop(shard, state.head, false)) {
          monitor.gateResets.inc();
          monitor.log.warn({ saleId, shard: shard.index, state }, 'reset a shard that did not match the journal');
        }
        state = await gate.state(shard);
        continue;
      }

      const delta = behind
        ? deltaOf(state.head, commits, shard.index, sale.shards)
        : emptyDelta(sale.head, availableOf(sale.counts));
      state = await gate.apply(shard, delta, delta.head.seq >= sale.head.seq);
      if (state.status === 'open' && state.head.seq >= sale.head.seq) {
        if (!wasOpen || resets > 0) monitor.gateLoads.inc();
        return;
      }
      await nextTurn();
    }
  }
}
