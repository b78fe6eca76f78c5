/**
 * A token bucket for each buyer that holds `rate` attempts and refills in a second. A buyer's mark is the instant at
 * which their bucket is full again, counted from the start of the current second in units of 1/rate ms, so that it
 * is a small integer. No mark outlives the next second, which bounds the memory by two seconds of buyers.
 * admit.lua does the same sums.
 */
export class BuyerRate {
  #second = 0;
  #current = new Map<string, number>();
  #previous = new Map<string, number>();

  allows(buyerId: string, rate: number, now: number): boolean {
    if (rate === 0) return true;
    this.advance(now);
    const elapsed = (now % 1000) * rate;
    const mark = this.#current.get(buyerId) ?? (this.#previous.get(buyerId) ?? 0) - 1000 * rate;
    const next = Math.max(mark, elapsed) + 1000;
    if (next - elapsed > 1000 * rate) return false;
    this.#current.set(buyerId, next);
    return true;
  }

  advance(now: number): void {
    const second = Math.floor(now / 1000);
    if (second === this.#second) return;
    this.#previous = second === this.#second + 1 ? this.#current : new Map();
    this.#current = new Map();
    this.#second = second;
  }
}
