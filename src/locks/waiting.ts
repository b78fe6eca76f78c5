import type { Grant } from './backend.js';

/** The grant, or else the milliseconds after which to try again. */
export type Attempt = (isRetry: boolean) => Promise<Grant | number>;

class Waiter {
  #woken = false;
  #resume: (() => void) | undefined;

  /** Remembered, because the lock may be released while our refusal is still on its way. */
  readonly wake = (): void => {
    this.#woken = true;
    this.#resume?.();
  };

  async sleep(timeoutMs: number | undefined): Promise<void> {
    if (!this.#woken) {
      const timer = timeoutMs === undefined ? undefined : setTimeout(this.wake, timeoutMs);
      await new Promise<void>((resolve) => {
        this.#resume = resolve;
      });
      clearTimeout(timer);
    }
    this.#woken = false;
  }
}

/** This process's waiters. Only the first for each name asks again, so a crowd costs the server no more than one. */
export class Waiting {
  readonly #lines = new Map<string, Set<Waiter>>();

  async until(name: string, giveUp: AbortSignal, attempt: Attempt): Promise<Grant | undefined> {
    const waiter = new Waiter();
    const line = this.#lines.get(name) ?? new Set();
    this.#lines.set(name, line.add(waiter));
    giveUp.addEventListener('abort', waiter.wake);
    try {
      let result = await attempt(false);
      while (typeof result === 'number') {
        if (!giveUp.aborted) await waiter.sleep(this.#first(name) === waiter ? result : undefined);
        if (giveUp.aborted) return undefined;
        result = await attempt(true);
      }
      return result;
    } finally {
      giveUp.removeEventListener('abort', waiter.wake);
      const wasFirst = this.#first(name) === waiter;
      line.delete(waiter);
      if (line.size === 0) this.#lines.delete(name);
      else if (wasFirst) this.wake(name);
    }
  }

  wake(name: string): void {
    this.#first(name)?.wake();
  }

  wakeAll(): void {
    for (const name of this.#lines.keys()) this.wake(name);
  }

  #first(name: string): Waiter | undefined {
    return this.#lines.get(name)?.values().next().value;
  }
}

/** Random, so that processes that collided once do not collide for ever. */
export function pollPauseMs(): number {
  return 10 + Math.random() * 40;
}
