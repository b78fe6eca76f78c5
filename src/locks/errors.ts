/** `withLock` did not get its lock within `waitMs`. Its work did not run. */
export class LockTimeoutError extends Error {
  override readonly name = 'LockTimeoutError';
}

/** The lock ended before it was released, so someone else may have held it meanwhile. */
export class LockLostError extends Error {
  override readonly name = 'LockLostError';
}
