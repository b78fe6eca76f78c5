import type { Order, Outcome } from '../../domain/order.js';
import { chunksOf } from '../../domain/page.js';
import type { Parts } from '../parts.js';
import type { Barred } from './barred.js';

export const WAITERS_PAUSE_MS = 250;
const MAX_WAITERS = 50_000;

interface Waiter {
  since: number;
  timer: NodeJS.Timeout;
  done(order: Order | undefined): void;
}

/** Requests that are waiting for the ledger to decide a claim. */
export class Waiters {
  readonly #byClaim = new Map<string, Waiter[]>();
  #size = 0;
  // An outcome can overtake the gate's word that its claim is queued, since they come by different connections.
  #early = new Map<string, Order>();
  #earlier = new Map<string, Order>();
  #earlySince = 0;
  #longestMs = Infinity;

  constructor(
    private readonly parts: Pick<Parts, 'ledger'>,
    private readonly barred: Barred,
  ) {}

  get size(): number {
    return this.#size;
  }

  /** Calls `done` once: with the order, or with nothing if the time runs out or too many are waiting. */
  wait(claimId: string, waitMs: number, done: Waiter['done']): void {
    const known = this.#early.get(claimId) ?? this.#earlier.get(claimId);
    if (known || waitMs === 0 || this.#size >= MAX_WAITERS) {
      done(known);
      return;
    }
    const timer = setTimeout(() => this.#giveUp(claimId, waiter), Math.min(waitMs, this.#longestMs));
    const waiter = { since: performance.now(), timer, done };
    const others = this.#byClaim.get(claimId);
    if (others) others.push(waiter);
    else this.#byClaim.set(claimId, [waiter]);
    this.#size++;
  }

  /** Returns those that nobody here was waiting for. */
  deliver(outcomes: Outcome[]): Outcome[] {
    const now = performance.now();
    if (now - this.#earlySince > WAITERS_PAUSE_MS) {
      this.#earlier = this.#early;
      this.#early = new Map();
      this.#earlySince = now;
    }
    const unheard: Outcome[] = [];
    for (const outcome of outcomes) {
      const { claimId, order } = outcome;
      this.barred.learnFrom(order);
      const waiters = this.#byClaim.get(claimId);
      if (!waiters) {
        this.#early.set(claimId, order);
        unheard.push(outcome);
        continue;
      }
      this.#byClaim.delete(claimId);
      this.#size -= waiters.length;
      // Emptied, because a Map's outgrown tables keep their values, and with them whole requests, until a full collection.
      for (const { timer, done } of waiters.splice(0)) {
        clearTimeout(timer);
        done(order);
      }
    }
    return unheard;
  }

  /** Asks the ledger about those that have waited a while, since the message of their outcome may have been lost. */
  async pass(): Promise<void> {
    const before = performance.now() - WAITERS_PAUSE_MS;
    const overdue = [...this.#byClaim].filter(([, [first]]) => first && first.since <= before).map(([id]) => id);
    for (const claimIds of chunksOf(overdue, 1000)) {
      const orders = await this.parts.ledger.read.orders.byClaim(claimIds);
      // The oldest come first, so if none of these is decided, the writer has not reached the rest either.
      if (orders.size === 0) return;
      this.deliver(Array.from(orders, ([claimId, order]) => ({ claimId, order })));
    }
  }

  /** Cuts every wait, present and future, to at most this long. */
  hurry(longestMs: number): void {
    this.#longestMs = longestMs;
    for (const [claimId, waiters] of this.#byClaim) {
      for (const waiter of waiters) setTimeout(() => this.#giveUp(claimId, waiter), longestMs).unref();
    }
  }

  #giveUp(claimId: string, waiter: Waiter): void {
    const waiters = this.#byClaim.get(claimId) ?? [];
    const index = waiters.indexOf(waiter);
    if (index < 0) return;
    clearTimeout(waiter.timer);
    waiters.splice(index, 1);
    if (waiters.length === 0) this.#byClaim.delete(claimId);
    this.#size--;
    waiter.done(undefined);
  }
}
