const MAX_WAITING = 2000;

/**
 * Lets one task at a time run for each sale. Without it, one sale whose row another process holds would fill the
 * connection pool with waiters and stop every other sale too.
 */
export class Turns {
  readonly #waiting = new Map<string, (() => void)[]>();

  async take<Result>(saleId: string, task: () => Promise<Result>): Promise<Result> {
    const line = this.#waiting.get(saleId);
    if (!line) this.#waiting.set(saleId, []);
    else if (line.length >= MAX_WAITING) throw new Error(`Too many changes are waiting for sale ${saleId}`);
    else await new Promise<void>((resolve) => line.push(resolve));
    try {
      return await task();
    } finally {
      const next = this.#waiting.get(saleId)?.shift();
      if (next) next();
      else this.#waiting.delete(saleId);
    }
  }
}
