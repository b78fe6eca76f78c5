import type { Held } from './context.js';

/** A lock, or several, in the hands of a caller. */
export interface Lock {
  /** Greater than that of every earlier holder of this name. With several names, the first one's. */
  readonly token: number;
  /** One for each name, in the order given. */
  readonly tokens: number[];
  /** Aborts with a `LockLostError` when the lock can no longer be trusted. */
  readonly signal: AbortSignal;
  /** False if the lock had been lost. Never rejects, and is safe to call again. */
  release(): Promise<boolean>;
}

export async function leaveAll(held: Held[]): Promise<void> {
  await Promise.all(held.map(({ holding }) => holding.leave()));
}

export function lockOver(names: string[], held: Held[]): Lock {
  const tokens = names.map((name) => held.find(({ holding }) => holding.name === name)?.holding.token as number);
  let joined: AbortSignal | undefined;
  let released: Promise<boolean> | undefined;
  const lock: Lock = {
    token: tokens[0] as number,
    tokens,
    get signal() {
      // Read every time: each holding checks its lease when it is asked.
      const signals = held.map(({ holding }) => holding.signal);
      joined ??= signals.length === 1 ? (signals[0] as AbortSignal) : AbortSignal.any(signals);
      return joined;
    },
    release() {
      released ??= leaveAll(held).then(() => !lock.signal.aborted);
      return released;
    },
  };
  return lock;
}
