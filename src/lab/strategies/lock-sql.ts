import { rowLocks } from '../../locks/index.js';
import { sellUnderLock } from '../buyer-lock.js';
import type { Strategy } from '../strategy.js';

/** A row for each buyer, which costs two more commits than the order's own. */
export const lockSql: Strategy = {
  name: 'lock-sql',
  needs: [],
  uniqueBuyer: false,
  open(bench) {
    const locks = rowLocks(bench.shop.database.pool);
    bench.defer(() => locks.close());
    return sellUnderLock(bench, locks);
  },
};
