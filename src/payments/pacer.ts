import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../engine/engine.js';
import { Pace, type PaceRequest } from '../gate/pace.js';

/** A buyer whose call can be made this soon does not join the queue. */
const SHORT_WAIT_MS = 250;
/** Longer than it takes a buyer to join the queue, and a worker to notice. */
const QUEUE_MS = 500;
const PAUSE_MS = 1000;
const SLOWDOWN = 1.5;
const MAX_SLOWDOWN = 16;
const RECOVERY_HALF_LIFE_MS = 30_000;
/** Without Redis no instance knows of the others, so each takes only a share. */
const SHARES_ALONE = 4;

/** Spaces the calls to one provider evenly, over all instances. */
export class Pacer {
  readonly #alone = new Pace();
  #slowdown = { factor: 1, at: -Infinity };

  constructor(
    private readonly parts: Pick<Engine, 'gate' | 'monitor'>,
    private readonly name: string,
    private readonly rate: number,
  ) {}

  /** How many calls the rate allows in a quarter of a second. */
  get batchSize(): number {
    return Math.ceil(250 / this.#intervalMs());
  }

  readonly next = (): Promise<void> => this.nextInQueue(false);

  /**
   * Waits until the next call may be made. With `hasMore`, it keeps newcomers from going ahead of the buyers who are
   * still queued.
   */
  async nextInQueue(hasMore: boolean): Promise<void> {
    await this.#wait({ intervalMs: this.#intervalMs(), maxWaitMs: null, queueMs: hasMore ? QUEUE_MS : 0 });
  }

  /** False if the caller has to join the queue. */
  nextIfSoon(): Promise<boolean> {
    return this.#wait({ intervalMs: this.#intervalMs(), maxWaitMs: SHORT_WAIT_MS, queueMs: QUEUE_MS });
  }

  /** After a 429 all instances pause, and this one goes slower for a while. The shop may be using the same limit. */
  async backOff(): Promise<void> {
    const at = performance.now();
    // Calls that were under way together get their 429s together, and count as one.
    if (at - this.#slowdown.at < PAUSE_MS) return;
    this.#slowdown = { factor: Math.min(this.#factor() * SLOWDOWN, MAX_SLOWDOWN), at };
    await this.#reserve({ intervalMs: PAUSE_MS, maxWaitMs: null, queueMs: 0 });
  }

  #factor(): number {
    const { factor, at } = this.#slowdown;
    return 1 + (factor - 1) * 0.5 ** ((performance.now() - at) / RECOVERY_HALF_LIFE_MS);
  }

  #intervalMs(): number {
    return (1000 / this.rate) * this.#factor();
  }

  async #wait(request: PaceRequest): Promise<boolean> {
    const waitMs = await this.#reserve(request);
    if (waitMs) await sleep(waitMs);
    return waitMs !== null;
  }

  async #reserve(request: PaceRequest): Promise<number | null> {
    try {
      return await this.parts.gate.pace(this.name, request);
    } catch (error) {
      this.parts.monitor.fault('gate', error);
      return this.#alone.reserve({ ...request, intervalMs: request.intervalMs * SHARES_ALONE }, performance.now());
    }
  }
}
