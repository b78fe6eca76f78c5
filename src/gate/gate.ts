import type { Delta } from '../domain/delta.js';
import type { Attempt, Claim } from '../domain/order.js';
import type { PurchaseRefusalCode } from '../domain/refusal.js';
import type { Head } from '../domain/sale.js';
import type { PaceRequest } from './pace.js';

/** The most attempts in one call to `admit`. */
export const MAX_ADMIT = 256;
/** `take` adds no more to a batch once it holds this many claims. That is more than one `admit` can queue, which the Redis gate relies on. */
export const TAKE_CLAIMS = 2 * MAX_ADMIT;
/** A batch that was taken and not settled within this time is handed out again. */
export const RECLAIM_MS = 2000;
/** The most claims that wait in one shard, as they do while the database is away. */
export const MAX_PENDING = 200_000;

export interface ShardRef {
  /** The sale's internal id. */
  uid: string;
  index: number;
}

export interface ShardState {
  head: Head;
  /**
   * `empty`: nothing is stored. `loading`: it has not yet caught up with the ledger.
   * `damaged`: it is half written or has lost its queue, and only a reset helps.
   */
  status: 'empty' | 'loading' | 'open' | 'damaged';
  free: number;
  pendingClaims: number;
  /** Buyers with units, placed or pending. */
  buyers: number;
  /** Whether the queue holds anything that is not settled. */
  queued: boolean;
}

export type Admission =
  /** The attempt is now a claim in the queue. */
  | { verdict: 'admitted'; claim: Claim }
  /** The key is in the queue already as this claim, or the attempt is, from an earlier run of the same call. */
  | { verdict: 'queued'; claim: Claim }
  /** The key has placed an order. */
  | { verdict: 'placed' }
  /** `unavailable`: too many claims are pending, in the shard or of this buyer. */
  | { verdict: Exclude<PurchaseRefusalCode, 'idempotency_key_reused'> | 'unavailable' };

export interface Admissions {
  /** How far the shard had followed the journal when it decided. */
  head: Head;
  /** The units available there, of which pending claims may hold any number. */
  free: number;
  admissions: Admission[];
  /** What the caller has to record and settle, if it asked to take. */
  taken: Batch;
}

export interface Batch {
  claims: Claim[];
  /** The gate's own names for what was taken. */
  receipts: string[];
}

/** Hints between instances. Any of them may be lost. */
export interface GateListener {
  /** A shard has claims in its queue. */
  queued(shard: ShardRef): void;
  /** Another instance has settled claims, and passed this message to `settle`. */
  settled(message: string): void;
}

/** Turns the crowd away, and queues about as many claims as there are units. Everything in it can be rebuilt. */
export interface Gate {
  /** The clock that opens and ends sales, in epoch milliseconds. */
  now(): Promise<number>;
  /**
   * Decides in order and in one step. Null if the shard is not open. A `buyerRate` of 0 is no limit. With `takes`, a
   * call that admits anything also takes the oldest claims that no writer has had, and wakes none unless more are left.
   */
  admit(shard: ShardRef, attempts: Attempt[], buyerRate: number, takes?: boolean): Promise<Admissions | null>;
  /** Applies the delta only if it follows the shard's head, and then opens the shard if asked to. */
  apply(shard: ShardRef, delta: Delta, open: boolean): Promise<ShardState>;
  /** The oldest claims that no writer is working on. */
  take(shard: ShardRef): Promise<Batch>;
  /**
   * Drops a batch that the ledger decided at journal number `seq`, and calls `message` if there can be other instances
   * to tell. False, with nothing done, if the shard has not applied that much: the units would be counted nowhere.
   * Claims that the commit at `seq` placed may be left out of the batch.
   */
  settle(shard: ShardRef, batch: Batch, seq: number, message?: () => string): Promise<boolean>;
  state(shard: ShardRef): Promise<ShardState>;
  /** These buyers' pending claims, in order of id. No buyer may be named twice. */
  pendingOf(shard: ShardRef, buyerIds: string[]): Promise<Claim[]>;
  /** Each buyer's units, placed and pending together. */
  unitsOf(shard: ShardRef, buyerIds: string[]): Promise<number[]>;
  /** Deletes the shard if it is still at `head` and, when `onlyIdle`, has nothing in its queue. */
  drop(shard: ShardRef, head: Head, onlyIdle: boolean): Promise<boolean>;
  /** Counts one write for each name, in order. False for those that are over `rate` a second. */
  ration(names: string[], rate: number): Promise<boolean[]>;
  /** Reserves an instant for a call, over all instances. Gives how long to wait for it, or null if it is refused. */
  pace(name: string, request: PaceRequest): Promise<number | null>;
  /** Tells all instances, for `forMs`, that money for these orders is on its way to the ledger. */
  markPaying(orderIds: string[], forMs: number): Promise<void>;
  /** The orders that are marked so. */
  paying(): Promise<string[]>;
  listen(listener: GateListener): void;
  close(): Promise<void>;
}

export function shardName({ uid, index }: ShardRef): string {
  return `${uid}:${index}`;
}

export const byId = (a: Claim, b: Claim) => (a.id < b.id ? -1 : 1);
