/** Asks for one call to a provider. */
export interface PaceRequest {
  /** The time that this call takes up. */
  intervalMs: number;
  /** With it, the caller gives way to a queue, and gets nothing unless the call can be made within this time. */
  maxWaitMs: number | null;
  /** For how long there is a queue: after the caller's call, or after the refusal that sends the caller to it. */
  queueMs: number;
}

/** Hands out evenly spaced instants. pace.lua does the same sums. */
export class Pace {
  #nextAt = 0;
  #queueUntil = 0;

  /** How long the caller has to wait for theirs, or null. */
  reserve({ intervalMs, maxWaitMs, queueMs }: PaceRequest, now: number): number | null {
    const at = Math.max(now, this.#nextAt);
    if (maxWaitMs !== null && now < this.#queueUntil) return null;
    if (maxWaitMs !== null && at - now > maxWaitMs) {
      this.#queueUntil = now + queueMs;
      return null;
    }
    if (maxWaitMs === null && queueMs > 0) this.#queueUntil = Math.max(this.#queueUntil, at + queueMs);
    this.#nextAt = at + intervalMs;
    return Math.floor(at - now);
  }
}
