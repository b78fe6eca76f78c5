const MAX_NAME_BYTES = 200;
/** Node runs a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const MIN_LEASE_MS = 100;

/** The names as a list, in the order given. */
export function checkNames(given: string | string[]): string[] {
  const names = Array.isArray(given) ? given : [given];
  if (names.length === 0) throw new TypeError('Give at least one name to lock.');
  for (const name of names) {
    const isText = typeof name === 'string' && /^[^\p{Cc}\p{Cs}]+$/u.test(name);
    if (!isText || Buffer.byteLength(name) > MAX_NAME_BYTES) {
      throw new TypeError(`A lock's name must be text of 1 to ${MAX_NAME_BYTES} bytes, with no control characters.`);
    }
  }
  return names;
}

function checkMs(option: string, value: number, min: number): number {
  if (Number.isInteger(value) && value >= min && value <= MAX_TIMER_MS) return value;
  throw new RangeError(
    `${option} must be a whole number of milliseconds from ${min} to ${MAX_TIMER_MS}, not ${value}.`,
  );
}

export const checkLease = (option: string, value: number) => checkMs(option, value, MIN_LEASE_MS);

export const checkWait = (value: number) => (value === Infinity ? value : checkMs('waitMs', value, 0));
