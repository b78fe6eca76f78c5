import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Tries until the check gives something truthy without throwing. The time is a limit on a hang, not a speed test. */
export async function until<Value>(
  check: () => Value | Promise<Value>,
  timeoutMs = 30_000,
): Promise<NonNullable<Value>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${check}`, { cause });
    await sleep(25);
  }
}
