import { redisLocks } from '../../locks/index.js';
import { sellUnderLock } from '../buyer-lock.js';
import type { Strategy } from '../strategy.js';

/** A key for each buyer, with an owner and a lease. */
export const lockRedis: Strategy = {
  name: 'lock-redis',
  needs: ['redis'],
  uniqueBuyer: false,
  open(bench) {
    const locks = redisLocks(bench.redis, { prefix: bench.key('locks') });
    bench.defer(() => locks.close());
    return sellUnderLock(bench, locks);
  },
};
