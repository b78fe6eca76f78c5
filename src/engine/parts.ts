import { shardOf } from '../domain/delta.js';
import type { Sale } from '../domain/sale.js';
import type { Gate, ShardRef } from '../gate/gate.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Monitor } from '../runtime/monitor.js';
import type { Catalog } from './sync/catalog.js';
import type { Clock } from './sync/clock.js';

/** What every job of the engine works with. */
export interface Parts {
  gate: Gate;
  ledger: Ledger;
  catalog: Catalog;
  clock: Clock;
  monitor: Monitor;
}

const PRELOAD_MS = 30 * 60_000;
/** Long enough for every instance to have learnt of the end, so that none loads the gate again. */
const LINGER_MS = 60_000;
/** A sale that has not changed for so long is loaded only for a purchase. After twice that, it has left the gate. */
export const IDLE_MS = 30 * 60_000;

/** Whether the sale should be in the gate now. */
export function needsGate(sale: Sale, now: number): boolean {
  return isCurrent(sale, now) && now < Math.max(sale.changedAt, sale.terms.startsAt) + IDLE_MS;
}

/** Whether it is on, about to start, or has only just ended. */
export function isCurrent({ terms }: Sale, now: number): boolean {
  return now >= terms.startsAt - PRELOAD_MS && (terms.endsAt === null || now < terms.endsAt + LINGER_MS);
}

export function shardsOf({ uid, shards }: Sale): ShardRef[] {
  return Array.from({ length: shards }, (_, index) => ({ uid, index }));
}

export function shardFor({ uid, shards }: Sale, buyerId: string): ShardRef {
  return { uid, index: shardOf(buyerId, shards) };
}
