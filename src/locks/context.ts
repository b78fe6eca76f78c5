import { AsyncLocalStorage } from 'node:async_hooks';
import type { Backend } from './backend.js';
import type { Holding } from './holding.js';

export interface Held {
  backend: Backend;
  holding: Holding;
}

const storage = new AsyncLocalStorage<Held[]>();
let running = 0;

/** What an enclosing `withLock` holds under this name. */
export function heldInContext(backend: Backend, name: string): Holding | undefined {
  return storage.getStore()?.findLast((held) => held.backend === backend && held.holding.name === name)?.holding;
}

/** Makes the work, and all that it starts, the owner of these locks. */
export async function runAsOwner<Result>(held: Held[], work: () => Result | Promise<Result>): Promise<Result> {
  running++;
  try {
    return await storage.run([...(storage.getStore() ?? []), ...held], work);
  } finally {
    // Before Node 24, an enabled storage slows every promise of the process.
    if (--running === 0) storage.disable();
  }
}
