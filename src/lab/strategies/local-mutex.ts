import { sellUnderLock } from '../buyer-lock.js';
import type { Strategy } from '../strategy.js';

/** Right in one process. The other process has a set of its own, and lets the same buyer in. */
export const localMutex: Strategy = {
  name: 'local-mutex',
  needs: [],
  uniqueBuyer: false,
  open(bench) {
    const locked = new Set<string>();
    return sellUnderLock(bench, {
      async tryLock(name) {
        if (locked.has(name)) return undefined;
        locked.add(name);
        return { release: () => locked.delete(name) };
      },
    });
  },
};
