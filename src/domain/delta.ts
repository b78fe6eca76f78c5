import { type Rules, rulesOf } from './decision.js';
import { buyerUnitsMoved, type Commit, isOrderEntry } from './journal.js';
import type { Claim } from './order.js';
import { addCount } from './page.js';
import { availableOf, type Head } from './sale.js';

/** What a run of commits means to one shard, with nothing left of order statuses. */
export interface Delta {
  after: Head;
  head: Head;
  /** The units available at `head`, over all shards. */
  free: number;
  rules: Rules | null;
  /** Claims that became orders. */
  placed: Claim[];
  /** Units that buyers gave back or took again, beyond those that they placed. */
  moved: Map<string, number>;
}

/** FNV-1a. A buyer always meets the same shard, which is what lets a shard enforce the limit alone. */
export function shardOf(buyerId: string, shards: number): number {
  if (shards === 1) return 0;
  let hash = 0x811c9dc5;
  for (let i = 0; i < buyerId.length; i++) hash = Math.imul(hash ^ buyerId.charCodeAt(i), 0x01000193);
  return (hash >>> 8) % shards;
}

/** A delta that changes nothing, for a shard that is level with the ledger. */
export function emptyDelta(head: Head, free: number): Delta {
  return { after: head, head, free, rules: null, placed: [], moved: new Map() };
}

/** Reduces consecutive commits that follow `after`. */
export function deltaOf(after: Head, commits: Commit[], shard: number, shards: number): Delta {
  const delta = emptyDelta(after, 0);
  for (const commit of commits) {
    delta.head = commit.head;
    delta.free = availableOf(commit.counts);
    for (const entry of commit.entries) {
      if ('terms' in entry) delta.rules = rulesOf(entry.terms);
      if (!isOrderEntry(entry) || shardOf(entry.buyerId, shards) !== shard) continue;
      const { orderId, buyerId, quantity, unitAmount, key = null } = entry;
      if (entry.from === 'queued') delta.placed.push({ id: orderId, buyerId, quantity, unitAmount, key });
      else addCount(delta.moved, buyerId, buyerUnitsMoved(entry));
    }
  }
  return delta;
}
