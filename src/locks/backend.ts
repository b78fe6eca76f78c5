export interface Request {
  /** Random, and new for each attempt to take a lock. */
  owner: string;
  leaseMs: number;
  /** Ends the wait. A back end tries once even if this has aborted already. */
  giveUp: AbortSignal;
}

/** One name, granted by a server. */
export interface Grant {
  token: number;
  /** `performance.now()` from before the request that won, so that our count of the lease ends before the server's. */
  askedAt: number;
  /** How long the server is sure to keep the lock after the request that took or renewed it. */
  validMs: number;
  /** False if the lock is no longer ours. */
  renew(): Promise<boolean>;
  /** False if the server says that the lock was no longer ours. */
  release(): Promise<boolean>;
}

/** What a kind of lock supplies. Reentrancy, renewal and the abort signal are built on it once, for all kinds. */
export interface Backend {
  acquire(name: string, request: Request): Promise<Grant | undefined>;
  close(): Promise<void>;
}

/** A server's clock may run a little faster than ours. */
export function lessDrift(leaseMs: number): number {
  return leaseMs * 0.99 - 2;
}
