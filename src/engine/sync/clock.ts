import type { Gate } from '../../gate/gate.js';

/** A reading that took longer than this says little about the offset. */
export const CLOCK_LAG_MS = 100;

/** The gate's clock as this instance knows it: never ahead, and at most CLOCK_LAG_MS behind. */
export class Clock {
  #offset: number | undefined;
  #heardAt = -Infinity;

  constructor(private readonly gate: Gate) {}

  now(): number {
    return Math.floor(performance.now() + (this.#offset ?? performance.timeOrigin));
  }

  /** When the gate last answered. */
  get heardAt(): number {
    return this.#heardAt;
  }

  async pass(): Promise<void> {
    const askedAt = performance.now();
    const time = await this.gate.now();
    this.#heardAt = performance.now();
    if (this.#offset === undefined || this.#heardAt - askedAt < CLOCK_LAG_MS) this.#offset = time - this.#heardAt;
  }
}
