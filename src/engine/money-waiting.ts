import { addCount, chunksOf } from '../domain/page.js';
import type { Gate } from '../gate/gate.js';

export const MARK_PAUSE_MS = 100;
/** By this long after money has arrived, its instance has either committed it or marked its order. */
export const MARKED_WITHIN_MS = 400;
/** A mark outlasts a stall of its instance. */
const MARK_MS = 3000;
/** Money that could not be stored is waited for until its sender has had time to try again. */
const RETRY_WAIT_MS = 5000;

/**
 * The orders for which money has reached this instance and not yet the ledger. They are marked in the gate, so that no
 * worker ends their holds meanwhile, however slow the database is.
 */
export class MoneyWaiting {
  readonly #requests = new Map<string, number>();
  /** Until when each is waited for. */
  readonly #failed = new Map<string, number>();

  constructor(private readonly gate: Pick<Gate, 'markPaying'>) {}

  async during<Result>(orderId: string, store: () => Promise<Result>): Promise<Result> {
    addCount(this.#requests, orderId, 1);
    try {
      const result = await store();
      this.#failed.delete(orderId);
      return result;
    } catch (error) {
      this.#failed.set(orderId, performance.now() + RETRY_WAIT_MS);
      throw error;
    } finally {
      addCount(this.#requests, orderId, -1);
    }
  }

  orderIds(): string[] {
    const now = performance.now();
    for (const [id, until] of this.#failed) if (until < now) this.#failed.delete(id);
    return [...this.#requests.keys(), ...this.#failed.keys()];
  }

  async pass(): Promise<void> {
    await Promise.all(Array.from(chunksOf(this.orderIds(), 1000), (ids) => this.gate.markPaying(ids, MARK_MS)));
  }
}
