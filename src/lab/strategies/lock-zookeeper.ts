import { zooKeeperLocks } from '../../locks/index.js';
import { sellUnderLock } from '../buyer-lock.js';
import type { Strategy } from '../strategy.js';

/** An ephemeral node for each click, which ZooKeeper writes to its log. */
export const lockZooKeeper: Strategy = {
  name: 'lock-zookeeper',
  needs: ['zookeeper'],
  uniqueBuyer: false,
  open(bench) {
    const locks = zooKeeperLocks(String(bench.scratch.zookeeper), { root: `/${bench.scratch.name}` });
    bench.defer(() => locks.close());
    return sellUnderLock(bench, locks);
  },
};
