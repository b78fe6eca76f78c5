import { availableOf } from '../domain/sale.js';
import type { Waiters } from './buying/waiters.js';
import { needsGate, type Parts, shardsOf } from './parts.js';

/** Only sales that are in the gate are reported, so that the number of series does not grow with history. */
export function addGauges(
  { catalog, clock, gate, monitor }: Pick<Parts, 'catalog' | 'clock' | 'gate' | 'monitor'>,
  waiters: Waiters,
): void {
  const current = () => catalog.all().filter((sale) => needsGate(sale, clock.now()));

  monitor.gauge('doorbuster_sale_units', 'Units of each current sale, by where they are', ['sale', 'kind'], (gauge) => {
    for (const { id, counts } of current()) {
      gauge.set({ sale: id, kind: 'available' }, availableOf(counts));
      gauge.set({ sale: id, kind: 'held' }, counts.held);
      gauge.set({ sale: id, kind: 'sold' }, counts.sold);
    }
  });

  monitor.gauge('doorbuster_queued_claims', 'Claims admitted and not yet recorded', ['sale'], async (gauge) => {
    const reads = current().flatMap((sale) =>
      shardsOf(sale).map(async (shard) => gauge.inc({ sale: sale.id }, (await gate.state(shard)).pendingClaims)),
    );
    await Promise.allSettled(reads);
  });

  monitor.gauge('doorbuster_waiting_requests', 'Requests waiting for the ledger', [], (gauge) =>
    gauge.set(waiters.size),
  );
}
