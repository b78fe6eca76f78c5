import { chunksOf } from '../../domain/page.js';
import type { Sale } from '../../domain/sale.js';
import { type ShardRef, type ShardState, shardName } from '../../gate/gate.js';
import type { Writer } from '../buying/writer.js';
import { IDLE_MS, isCurrent, needsGate, type Parts, shardsOf } from '../parts.js';
import { type Follower, isLevel } from './follower.js';

export const SWEEP_PAUSE_MS = 250;
const SALES_A_PASS = 100;

/**
 * Looks at each sale's shards in turn, and finds what no message told of: a sale to preload or retire, a wiped or
 * lagging shard, claims whose writer died. Its cost is the same for a hundred sales as for thousands.
 */
export class Sweep {
  /** Sales with nothing in the gate and no need of it, by the tag at which that was seen. */
  readonly #dormant = new Map<string, string>();
  /** Since when each shard of an idle sale has been seen in the gate. */
  readonly #idleSince = new Map<string, number>();
  #round: Sale[] = [];

  constructor(
    private readonly parts: Pick<Parts, 'catalog' | 'clock' | 'gate' | 'monitor'>,
    private readonly follower: Follower,
    private readonly writer: Writer,
  ) {}

  /** Loads every sale that needs the gate, and waits until that is done. */
  async load(): Promise<void> {
    const { catalog, clock, monitor } = this.parts;
    const sales = catalog.all().filter((sale) => needsGate(sale, clock.now()));
    for (const some of chunksOf(sales, 8)) {
      const walks = some.flatMap((sale) => shardsOf(sale).map((shard) => this.follower.catchUp(sale.id, shard)));
      // One sale that cannot be loaded must not keep the others from selling.
      await Promise.all(walks.map((walk) => walk.catch((error) => monitor.fault('follower', error))));
    }
  }

  async pass(): Promise<void> {
    const { catalog, clock } = this.parts;
    const now = clock.now();
    if (this.#round.length === 0) {
      const awake = catalog
        .all()
        .filter((sale) => isCurrent(sale, now) || this.#dormant.get(sale.uid) !== sale.head.tag);
      // Ended sales of long ago come last.
      this.#round = awake.sort((a, b) => Number(isCurrent(b, now)) - Number(isCurrent(a, now)));
    }
    const sales = this.#round.splice(0, SALES_A_PASS).flatMap(({ uid }) => catalog.byUid(uid) ?? []);
    await Promise.all(
      sales.map(async (sale) => {
        const gone = await Promise.all(shardsOf(sale).map((shard) => this.#tend(sale, shard, now)));
        if (gone.every(Boolean)) this.#dormant.set(sale.uid, sale.head.tag);
        else this.#dormant.delete(sale.uid);
      }),
    );
  }

  /** True if the shard is gone and should be. */
  async #tend(sale: Sale, shard: ShardRef, now: number): Promise<boolean> {
    const { gate } = this.parts;
    const state = await gate.state(shard);
    const needed = needsGate(sale, now) || this.#wasWantedLately(sale, shard, state, now);
    if (!needed && state.status === 'empty') return true;
    // A shard that is ahead of our copy of the sale may know of a later end.
    if (!needed && !state.queued && state.head.seq <= sale.head.seq) return gate.drop(shard, state.head, true);
    if (!isLevel(state, sale)) void this.follower.nudge(sale.id, shard);
    if (state.queued) this.writer.wake(shard);
    return false;
  }

  /**
   * Refused purchases make no commit, so the sale still looks idle. A shard that they caused to be loaded is kept for
   * another IDLE_MS.
   */
  #wasWantedLately(sale: Sale, shard: ShardRef, { status }: ShardState, now: number): boolean {
    const name = shardName(shard);
    if (status === 'empty' || !isCurrent(sale, now)) {
      this.#idleSince.delete(name);
      return false;
    }
    const since = Math.max(this.#idleSince.get(name) ?? now, sale.changedAt);
    if (now < since + IDLE_MS) this.#idleSince.set(name, since);
    else this.#idleSince.delete(name);
    return this.#idleSince.has(name);
  }
}
