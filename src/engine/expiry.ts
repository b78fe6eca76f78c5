import { MAX_COMMIT_ENTRIES } from '../domain/journal.js';
import { Refusal } from '../domain/refusal.js';
import type { Parts } from './parts.js';
import type { Follower } from './sync/follower.js';

export const EXPIRY_PAUSE_MS = 200;

/** Puts the units of unpaid holds back on sale. Any number of workers may run it at once. */
export class Expiry {
  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
    /** How long past its time a hold waits for its open payments to be closed. */
    private readonly graceMs: number,
  ) {}

  /** True if more holds may be due. */
  async pass(): Promise<boolean> {
    const { ledger, monitor } = this.parts;
    const due = await ledger.read.dueHolds(MAX_COMMIT_ENTRIES, this.graceMs);
    const bySale = new Map<string, string[]>();
    for (const { id, saleId } of due) {
      const ids = bySale.get(saleId);
      if (ids) ids.push(id);
      else bySale.set(saleId, [id]);
    }

    let failed = false;
    for (const [saleId, orderIds] of bySale) {
      try {
        const committed = await this.follower.after(ledger.expire(saleId, orderIds, this.graceMs));
        if (!(committed instanceof Refusal)) monitor.expiredHolds.inc(committed.result);
      } catch (error) {
        // A sale that is locked elsewhere must not keep the others' holds open.
        monitor.fault('expiry', error);
        failed = true;
      }
    }
    return !failed && due.length === MAX_COMMIT_ENTRIES;
  }
}
