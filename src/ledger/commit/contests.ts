const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [2, 250];

/** The locks that another process held when they were last tried. */
export class Contests {
  readonly #byLock = new Map<string, { since: number; retryAt: number }>();

  /** When to try it again, if it cannot be waited for. Undefined unless it is contested. */
  retryAt(lock: string): number | undefined {
    return this.#byLock.get(lock)?.retryAt;
  }

  /**
   * Notes which of the locks were held elsewhere. The pause before the next try is as long as a lock has been held so
   * far.
   */
  note(tried: Iterable<string>, held: Set<string>): void {
    const now = performance.now();
    for (const lock of tried) {
      const since = this.#byLock.get(lock)?.since ?? now;
      const retryAt = now + Math.min(Math.max(now - since, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
      if (held.has(lock)) this.#byLock.set(lock, { since, retryAt });
      else this.#byLock.delete(lock);
    }
  }
}
