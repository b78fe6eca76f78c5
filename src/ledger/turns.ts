const MAX_WAITING = 2000;
/** By then whoever asked has been told to try again, and the work would only add to the overload. */
const MAX_WAIT_MS = 8000;

/**
 * Lets a few tasks at a time run under each key. Without it, one sale whose row another process holds, or a crowd that
 * reads its orders, would fill the connection pool with waiters and stop everything else too.
 */
export class Turns {
  readonly #lanes = new Map<string, { running: number; waiting: (() => void)[] }>();

  constructor(private readonly atOnce = 1) {}

  /** An urgent task goes to the front, and is never turned away. It must be of a job that runs one at a time. */
  async take<Result>(key: string, task: () => Promise<Result>, isUrgent = false): Promise<Result> {
    const lane = this.#lanes.get(key) ?? { running: 0, waiting: [] };
    this.#lanes.set(key, lane);
    const askedAt = performance.now();
    if (lane.running < this.atOnce) lane.running++;
    else if (isUrgent) await new Promise<void>((resolve) => lane.waiting.unshift(resolve));
    else if (lane.waiting.length < MAX_WAITING) await new Promise<void>((resolve) => lane.waiting.push(resolve));
    else throw new Error(`Too much is waiting for ${key}`);
    try {
      if (!isUrgent && performance.now() - askedAt > MAX_WAIT_MS) throw new Error(`The wait for ${key} was too long`);
      return await task();
    } finally {
      const next = lane.waiting.shift();
      if (next) next();
      else if (--lane.running === 0) this.#lanes.delete(key);
    }
  }
}
