/** Waiting as long again as the matter is old doubles the pause each time, from a second up to an hour. */
export function nextRetry(since: number, now: number): number {
  return now + Math.min(Math.max(1000, now - since), 3_600_000);
}
