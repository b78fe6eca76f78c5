import type { Recorded } from '../../domain/commands/purchase.js';
import type { Outcome } from '../../domain/order.js';
import { type Batch, type Gate, type ShardRef, shardName } from '../../gate/gate.js';
import { UnderWay } from '../../runtime/under-way.js';
import type { Follower } from '../sync/follower.js';

/** Far below the time after which the gate hands a batch out again. */
const LINGER_MS = 100;
const MAX_RECEIPTS = 500;

/** Batches of one shard that the ledger had decided by journal number `seq`. */
interface Decided extends Batch {
  saleId: string;
  shard: ShardRef;
  seq: number;
}

/** Tells the gate that its batches are decided. Where that frees no unit and nobody waits for it, one call does for many. */
export class Settler {
  readonly #lingering = new Map<string, Decided>();
  readonly #underWay: UnderWay;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly gate: Gate,
    private readonly follower: Follower,
    onError: (error: unknown) => void,
  ) {
    this.#underWay = new UnderWay(onError);
  }

  /** `unheard` are the outcomes to pass on to other instances. */
  add(decided: Decided, outcomes: Recorded[], unheard: Outcome[]): void {
    const name = shardName(decided.shard);
    const earlier = this.#lingering.get(name);
    const all = {
      ...decided,
      // Applying the commit drops the claims that it placed, so the gate need not look for those again.
      claims: decided.claims.filter((_, i) => !outcomes[i]?.isPlaced),
      receipts: earlier ? earlier.receipts.concat(decided.receipts) : decided.receipts,
      seq: Math.max(decided.seq, earlier?.seq ?? 0),
    };
    if (all.claims.length > 0 || unheard.length > 0 || all.receipts.length >= MAX_RECEIPTS) {
      this.#lingering.delete(name);
      void this.#underWay.add(this.#settle(all, unheard.length > 0 ? () => JSON.stringify(unheard) : undefined));
    } else {
      this.#lingering.set(name, all);
      this.#timer ??= setTimeout(() => this.finish(), LINGER_MS);
    }
  }

  /** Settles all that it has been given. */
  finish(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const decided of this.#lingering.values()) void this.#underWay.add(this.#settle(decided));
    this.#lingering.clear();
    return this.#underWay.finish();
  }

  async #settle(decided: Decided, message?: () => string): Promise<void> {
    const { saleId, shard, seq } = decided;
    if (await this.gate.settle(shard, decided, seq, message)) return;
    await this.follower.catchUp(saleId, shard);
    await this.gate.settle(shard, decided, seq, message);
  }
}
