/**
 * When to try again. The pause is as long as the time since `since`, so it doubles with each try, from a second up to
 * an hour.
 */
export function nextRetry(since: number, now: number): number {
  return now + Math.min(Math.max(1000, now - since), 3_600_000);
}
