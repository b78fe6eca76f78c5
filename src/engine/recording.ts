import { type Claim, failedOrder, type Outcome } from '../domain/order.js';
import { chunksOf } from '../domain/page.js';
import { Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import type { Committed } from '../ledger/change.js';
import type { Parts } from './parts.js';

/** The most claims that a transaction begins with. */
const MAX_BATCH = 2000;

export interface Recorded {
  /** One for each claim, in order, and then for each latecomer. */
  outcomes: Outcome[];
  commits: Committed<unknown>[];
}

async function recordInParts(parts: Parts, sale: Sale, claims: Claim[], size: number): Promise<Recorded> {
  const all: Recorded = { outcomes: [], commits: [] };
  for (const some of chunksOf(claims, size)) {
    const { outcomes, commits } = await record(parts, sale, some);
    all.outcomes.push(...outcomes);
    all.commits.push(...commits);
  }
  return all;
}

/** Has the ledger decide the claims. `takeLatecomers` is called, if at all, with the sale locked. */
export async function record(
  parts: Parts,
  sale: Sale,
  claims: Claim[],
  takeLatecomers?: () => Claim[],
): Promise<Recorded> {
  if (claims.length > MAX_BATCH) return recordInParts(parts, sale, claims, MAX_BATCH);
  const { ledger, monitor, clock } = parts;
  // A transaction that loses a race is run again, and must get the same ones.
  let late: Claim[] | undefined;
  try {
    const stopTimer = monitor.commitSeconds.startTimer();
    const committed = await ledger.record(sale.id, claims, () => {
      late ??= takeLatecomers?.();
      return late ?? [];
    });
    if (committed instanceof Refusal) throw new Error(`Sale ${sale.id} is no longer in the ledger`);
    stopTimer();
    monitor.commitClaims.observe(committed.result.length);
    return { outcomes: committed.result, commits: [committed] };
  } catch (error) {
    if (!ledger.isDataFault(error)) throw error;
    // One value that the database cannot hold must fail its own claim, not the batch for ever.
    const all = claims.concat(late ?? []);
    if (all.length > 1) return recordInParts(parts, sale, all, Math.ceil(all.length / 2));
    monitor.fault('writer', error);
    const fail = (claim: Claim) => ({
      claimId: claim.id,
      order: failedOrder(sale, claim, clock.now(), 'invalid_request'),
    });
    return { outcomes: all.map(fail), commits: [] };
  }
}
