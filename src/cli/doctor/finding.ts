export interface Finding {
  /** `fail` breaks a promise or stops the start. `warn` costs capacity or recovery time. */
  level: 'ok' | 'warn' | 'fail';
  check: string;
  found: string;
  /** What to do. Null when all is well. */
  advice: string | null;
}

export function judge(check: string, found: string, isWell: boolean, level: 'warn' | 'fail', advice: string): Finding {
  return isWell ? { level: 'ok', check, found, advice: null } : { level, check, found, advice };
}

const MAX_OFFSET_MS = 500;

/** Compares a server's clock with this machine's, allowing for the round trip. */
export async function judgeClock(check: string, read: () => Promise<number>): Promise<Finding> {
  const before = Date.now();
  const time = await read();
  const offsetMs = time - Math.min(Math.max(time, before), Date.now());
  const found =
    offsetMs === 0
      ? 'the same as here'
      : `${Math.abs(offsetMs)} ms ${offsetMs > 0 ? 'ahead of' : 'behind'} this machine`;
  return judge(
    check,
    found,
    Math.abs(offsetMs) <= MAX_OFFSET_MS,
    'warn',
    'Run NTP on both. Redis opens and ends sales, the database ends holds, and each instance expires tokens.',
  );
}
