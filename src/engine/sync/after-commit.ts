import { changesWhatIsSold } from '../../domain/journal.js';
import type { Committed } from '../../ledger/sales/locked-sale.js';
import { withDeadline } from '../../runtime/deadline.js';
import type { Catalog } from './catalog.js';
import type { Follower } from './follower.js';

const SHOW_WAIT_MS = 1000;

/**
 * The one step between a commit and its callers: it tells this instance's catalog and the gate. Returns, for each sale,
 * what they must wait for, so that a buyer who hears of a cancel can buy the unit at once.
 */
export function afterCommit(catalog: Catalog, follower: Follower, sales: Committed[]): Map<string, Promise<void>> {
  const awaited = new Map<string, Promise<void>>();
  for (const committed of sales) {
    const { sale, commits } = committed;
    catalog.put(sale);
    if (commits.length === 0) continue;
    const shown = follower.show(committed);
    if (!commits.some(({ entries }) => entries.some(changesWhatIsSold))) continue;
    // A gate that hangs is reported by the call that times out.
    awaited.set(
      sale.id,
      withDeadline(shown, SHOW_WAIT_MS, 'Showing a commit').catch(() => {}),
    );
  }
  return awaited;
}
