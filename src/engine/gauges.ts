import { availableOf } from '../domain/sale.js';
import type { Waiters } from './buying/waiters.js';
import { isCurrent, type Parts, shardsOf } from './parts.js';

/** Only sales that are on or about to start are reported, so that the number of series does not grow with history. */
export function addGauges(
  { catalog, clock, gate, monitor }: Pick<Parts, 'catalog' | 'clock' | 'gate' | 'monitor'>,
  waiters: Waiters,
): void {
  const current = () => catalog.all().filter((sale) => isCurrent(sale, clock.now()));

  monitor.gauge('doorbuster_sale_units', 'Units of each current sale, by where they are', ['sale', 'kind'], (gauge) => {
    for (const { id, counts } of current()) {
      gauge.add({ sale: id, kind: 'available' }, availableOf(counts));
      gauge.add({ sale: id, kind: 'held' }, counts.held);
      gauge.add({ sale: id, kind: 'sold' }, counts.sold);
    }
  });

  monitor.gauge('doorbuster_queued_claims', 'Claims admitted and not yet recorded', ['sale'], async (gauge) => {
    const reads = current().flatMap((sale) =>
      shardsOf(sale).map(async (shard) => gauge.add({ sale: sale.id }, (await gate.state(shard)).pendingClaims)),
    );
    await Promise.all(reads);
  });

  monitor.gauge('doorbuster_waiting_requests', 'Requests waiting for the ledger', [], (gauge) =>
    gauge.add({}, waiters.size),
  );
}
