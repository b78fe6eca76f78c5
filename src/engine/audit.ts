import { shardOf } from '../domain/delta.js';
import { chunksOf } from '../domain/page.js';
import type { Refusal } from '../domain/refusal.js';
import { availableOf, type Sale, sameHead } from '../domain/sale.js';
import type { ShardRef, ShardState } from '../gate/gate.js';
import type { Follower } from './follower.js';
import { needsGate, type Parts, shardsOf } from './parts.js';
import { checkRefunds, type Report, recountJournal, recountOrders } from './recount.js';
import { recountGroup, recountLine } from './recount-drops.js';
import { NO_SUCH_SALE } from './sales.js';

const MAX_PROBLEMS = 100;

export interface Verdict {
  ok: boolean;
  problems: string[];
}

/** Recounts a sale from its orders, its journal and its gate. It may run during a rush, and holds up no buyer. */
export class Audit {
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
  ) {}

  /** One at a time, since each holds a connection and a number for every buyer. */
  run(saleId: string): Promise<Verdict | Refusal> {
    const verdict = this.#last.then(() => this.#run(saleId));
    this.#last = verdict.catch(() => {});
    return verdict;
  }

  async #run(saleId: string): Promise<Verdict | Refusal> {
    const { ledger, clock } = this.parts;
    const problems: string[] = [];
    const report: Report = (problem) => {
      if (problems.length < MAX_PROBLEMS) problems.push(problem);
    };

    const current = await ledger.read.sale(saleId);
    if (!current) return NO_SUCH_SALE;
    const shards = needsGate(current, clock.now()) ? shardsOf(current) : [];
    for (const shard of shards) {
      await this.follower
        .catchUp(saleId, shard)
        .catch((error: Error) => report(`Shard ${shard.index} of the gate cannot be brought level: ${error.message}`));
    }
    const reachable = problems.length === 0 ? shards : [];

    await ledger.snapshot(async (read) => {
      const sale = (await read.sale(saleId)) ?? current;
      const units = await recountJournal(read, sale, report);
      for (const shard of reachable) await this.#checkShard(sale, shard, units, report);
      await recountGroup(read, sale, units.keys(), report);
      await recountLine(read, sale, report);
      await recountOrders(read, sale, units, report);
      await checkRefunds(read, saleId, report);
    });
    return { ok: problems.length === 0, problems };
  }

  /** A shard can be compared with the snapshot only while it rests at the same head, with nothing pending. */
  async #checkShard(sale: Sale, shard: ShardRef, units: Map<string, number>, report: Report): Promise<void> {
    const { gate } = this.parts;
    const atRest = (state: ShardState) => state.status === 'open' && sameHead(state.head, sale.head) && !state.queued;
    const state = await gate.state(shard);
    if (!atRest(state)) return;

    const buyerIds = [...units.keys()].filter((buyerId) => shardOf(buyerId, sale.shards) === shard.index);
    let differing = Math.abs(state.buyers - buyerIds.length);
    for (const some of chunksOf(buyerIds, 1000)) {
      const inGate = await gate.unitsOf(shard, some);
      differing += some.filter((buyerId, i) => inGate[i] !== units.get(buyerId)).length;
    }
    if (differing === 0 && state.free === availableOf(sale.counts)) return;
    if (!atRest(await gate.state(shard))) return;

    // The gate is disposable, so the cure is to have it rebuilt.
    await gate.drop(shard, state.head, true);
    this.follower.nudge(sale.id, shard);
    report(`Shard ${shard.index} of the gate differed from the journal, and is being rebuilt. Audit again.`);
  }
}
