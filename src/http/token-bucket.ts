/** Lets through `rate` calls a second, and a burst of as many. */
export class TokenBucket {
  #tokens: number;
  #filledAt = performance.now();

  constructor(private readonly rate: number) {
    this.#tokens = rate;
  }

  take(now = performance.now()): boolean {
    this.#tokens = Math.min(this.rate, this.#tokens + ((now - this.#filledAt) * this.rate) / 1000);
    this.#filledAt = now;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}
