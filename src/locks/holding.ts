import type { Grant } from './backend.js';
import { LockLostError } from './errors.js';

/** A grant while it is held: counts re-entries, renews it, and aborts the signal when it can no longer be trusted. */
export class Holding {
  #announceEnd = () => {};
  /** Settles when it has been released, by its holders or for them. */
  readonly ended = new Promise<void>((resolve) => {
    this.#announceEnd = resolve;
  });
  readonly #lost = new AbortController();
  readonly #endsAt: number;
  #confirmedAt: number;
  #count = 1;
  #expiry: NodeJS.Timeout | undefined;
  #watchdog: NodeJS.Timeout | undefined;
  #released: Promise<boolean> | undefined;

  /** Without `leaseMs` it lasts until it is released. */
  constructor(
    readonly name: string,
    private readonly grant: Grant,
    leaseMs = Infinity,
  ) {
    this.#confirmedAt = grant.askedAt;
    this.#endsAt = grant.askedAt + leaseMs;
    this.#watch();
  }

  get token(): number {
    return this.grant.token;
  }

  /** Looks at the clock too, since no timer runs while the event loop is blocked. */
  get signal(): AbortSignal {
    if (performance.now() >= this.#safeUntil) this.#lose('its lease ran out');
    return this.#lost.signal;
  }

  /** False if every holder has left. A lock that was lost meanwhile throws, so that nested work does not start. */
  enter(): boolean {
    if (this.#count === 0) return false;
    this.signal.throwIfAborted();
    this.#count++;
    return true;
  }

  /** The last to leave releases the lock. */
  async leave(): Promise<void> {
    const wasLost = this.signal.aborted;
    if (--this.#count > 0 || wasLost) return;
    if (!(await this.#release())) this.#abort('the server no longer had it');
  }

  /** Takes the lock from holders that are still at work. */
  async revoke(why: string): Promise<void> {
    this.#lose(why);
    await this.#released;
  }

  get #safeUntil(): number {
    return Math.min(this.#endsAt, this.#confirmedAt + this.grant.validMs);
  }

  #watch(): void {
    clearTimeout(this.#expiry);
    this.#expiry = after(this.#safeUntil - performance.now(), () => this.#lose('its lease ran out'));
    if (this.#safeUntil < this.#endsAt) this.#renewAt(this.#confirmedAt + this.grant.validMs / 3);
  }

  #renewAt(time: number): void {
    this.#watchdog = after(time - performance.now(), () => void this.#renew());
  }

  async #renew(): Promise<void> {
    if (this.signal.aborted) return;
    const askedAt = performance.now();
    const isOurs = await this.grant.renew().catch(() => undefined);
    if (this.signal.aborted || this.#released) return;
    if (isOurs === undefined) {
      // The server may be back before the lease is over.
      this.#renewAt(performance.now() + this.grant.validMs / 10);
    } else if (isOurs) {
      this.#confirmedAt = askedAt;
      this.#watch();
    } else {
      this.#lose('the server no longer had it');
    }
  }

  #lose(why: string): void {
    if (this.#released) return;
    void this.#release();
    this.#abort(why);
  }

  #abort(why: string): void {
    this.#lost.abort(new LockLostError(`The lock "${this.name}" was lost: ${why}.`));
  }

  #release(): Promise<boolean> {
    clearTimeout(this.#expiry);
    clearTimeout(this.#watchdog);
    // The work was done under a good lease, and a server that is out of reach ends that lease by itself.
    this.#released ??= new Promise<boolean>((resolve) => {
      const timer = after(this.grant.validMs, () => resolve(true));
      void this.grant
        .release()
        .then(resolve, () => resolve(true))
        .finally(() => clearTimeout(timer));
    }).finally(this.#announceEnd);
    return this.#released;
  }
}

/** A lock that was never released must not keep its process alive. */
function after(delayMs: number, run: () => void): NodeJS.Timeout {
  return setTimeout(run, Math.max(0, delayMs)).unref();
}
