import { RecordClaim, type Recorded } from '../../domain/commands/purchase.js';
import { type Claim, failedOrder } from '../../domain/order.js';
import { addCount } from '../../domain/page.js';
import { Refusal } from '../../domain/refusal.js';
import type { Sale } from '../../domain/sale.js';
import { type Batch, type ShardRef, shardName, TAKE_CLAIMS } from '../../gate/gate.js';
import type { CommitQueue } from '../../ledger/commit/queue.js';
import { UnderWay } from '../../runtime/under-way.js';
import { type Parts, shardsOf } from '../parts.js';
import type { Follower } from '../sync/follower.js';
import { Settler } from './settler.js';
import type { Waiters } from './waiters.js';

/**
 * The most claims of one sale that this writer has waiting for a commit. Further ones stay in the gate's queue, for
 * any writer.
 */
const MAX_IN_HAND = 2000;

/** Moves claims from the gate's queue into the ledger. */
export class Writer {
  /** By the sale's uid. */
  readonly #inHand = new Map<string, number>();
  /** The shards that are being drained, and whether each has been woken again since it was last asked. */
  readonly #draining = new Map<string, boolean>();
  readonly #underWay: UnderWay;
  readonly #settler: Settler;
  #isOn = false;
  #stopped = false;

  constructor(
    private readonly parts: Pick<Parts, 'catalog' | 'clock' | 'gate' | 'ledger' | 'monitor'>,
    private readonly commits: CommitQueue,
    follower: Follower,
    private readonly waiters: Waiters,
  ) {
    // After a fault the claims stay in the gate's queue, where the sweep finds them.
    const onError = (error: unknown) => parts.monitor.fault('writer', error);
    this.#underWay = new UnderWay(onError);
    this.#settler = new Settler(parts.gate, follower, onError);
  }

  /** From now on, this instance records the claims that it admits. */
  start(): void {
    this.#isOn = true;
  }

  hasRoom({ uid }: ShardRef): boolean {
    return this.#isOn && !this.#stopped && (this.#inHand.get(uid) ?? 0) < MAX_IN_HAND;
  }

  accept(sale: Sale, shard: ShardRef, batch: Batch): void {
    if (batch.claims.length > 0) void this.#underWay.add(this.#write(sale, shard, batch));
  }

  wake(shard: ShardRef): void {
    if (this.#stopped) return;
    const isDraining = this.#draining.has(shardName(shard));
    this.#draining.set(shardName(shard), true);
    if (!isDraining) void this.#underWay.add(this.#drain(shard));
  }

  /** Finishes what it has been given or woken for. */
  stop(): Promise<void> {
    this.#stopped = true;
    return this.#finish();
  }

  /** Records and settles one batch from each of the sale's shards. */
  async pass(sale: Sale): Promise<void> {
    const batches = await Promise.all(shardsOf(sale).map((shard) => this.parts.gate.take(shard)));
    for (const shard of shardsOf(sale)) this.accept(sale, shard, batches[shard.index] as Batch);
    await this.#finish();
  }

  async #finish(): Promise<void> {
    await this.#underWay.finish();
    await this.#settler.finish();
  }

  /** One batch at a time, so that a sale whose commits are stuck is not handed its own claims again and again. */
  async #drain(shard: ShardRef): Promise<void> {
    const name = shardName(shard);
    try {
      while (this.#draining.get(name)) {
        this.#draining.set(name, false);
        // Unknown if it is very new, or belongs to another database on the same Redis.
        const sale = this.parts.catalog.byUid(shard.uid);
        const batch = sale && (await this.parts.gate.take(shard));
        if (!batch?.claims.length || !sale) continue;
        if (batch.claims.length >= TAKE_CLAIMS) this.#draining.set(name, true);
        await this.#write(sale, shard, batch);
      }
    } finally {
      this.#draining.delete(name);
    }
  }

  /** Resolves at the commit, so that the next batch is under way while this one is settled. */
  async #write(sale: Sale, shard: ShardRef, { claims, receipts }: Batch): Promise<void> {
    addCount(this.#inHand, sale.uid, claims.length);
    const { answers, sale: committed } = await this.commits.runAll(
      claims.map((claim) => new RecordClaim(sale.id, claim)),
    );
    addCount(this.#inHand, sale.uid, -claims.length);
    const outcomes = answers.map((answer, i) => this.#outcomeOf(sale, claims[i] as Claim, answer));
    // The gate holds these units already, so the buyers need not wait for it to hear of the commit.
    // A second request for a claim that was answered here is rare, and finds its outcome in the ledger.
    const unheard = this.waiters.deliver(outcomes);
    this.#settler.add({ saleId: sale.id, shard, claims, receipts, seq: committed?.head.seq ?? 0 }, outcomes, unheard);
  }

  #outcomeOf(sale: Sale, claim: Claim, answer: Recorded | Refusal | Error): Recorded {
    if (answer instanceof Refusal) throw new Error(`Sale ${sale.id} is no longer in the ledger`);
    if (!(answer instanceof Error)) return answer;
    const { ledger, monitor, clock } = this.parts;
    if (ledger.faultOf(answer) !== 'data') throw answer;
    // A value that the database cannot hold must fail its claim, or that would be delivered for ever.
    monitor.fault('writer', answer);
    return { claimId: claim.id, order: failedOrder(sale, claim, clock.now(), 'invalid_request'), isPlaced: false };
  }
}
