import type { Parts } from './parts.js';

export const TICK_MS = 100;
export const PROBE_PAUSE_MS = 500;
/** Silence is counted in ticks of a timer. A process that is busy ticks slowly, so its own delays are not counted. */
const SILENT_TICKS = 20;
/**
 * How long a full disk is reported after the last failed write. Queued claims are retried sooner, so the report lasts
 * as long as the trouble.
 */
const FULL_MS = 5000;

class Silence {
  #ticks = 0;
  #heardAt: number | undefined;

  constructor(private readonly heardAt: () => number) {}

  get isLong(): boolean {
    return this.#ticks > SILENT_TICKS && this.heardAt() === this.#heardAt;
  }

  tick(): void {
    this.#ticks = this.heardAt() === this.#heardAt ? this.#ticks + 1 : 0;
    this.#heardAt = this.heardAt();
  }
}

/** Knows whether this instance can sell. */
export class Readiness {
  readonly #redis: Silence;
  readonly #database: Silence;
  #committedAt = -Infinity;
  #isReadOnly = false;
  #full = { what: '', at: -Infinity };

  constructor(private readonly parts: Pick<Parts, 'catalog' | 'clock' | 'ledger' | 'monitor'>) {
    const { catalog, clock, ledger, monitor } = parts;
    this.#redis = new Silence(() => clock.heardAt);
    this.#database = new Silence(() => Math.max(catalog.readAt, this.#committedAt));
    monitor.onFault = (error) => {
      const at = performance.now();
      if (ledger.faultOf(error) === 'full')
        this.#full = { what: 'The database cannot write: its disk is full or failing.', at };
      if (error instanceof Error && error.message.startsWith('OOM')) this.#full = { what: 'Redis is full.', at };
    };
  }

  /** Why it cannot, if it cannot. */
  get trouble(): string | undefined {
    if (this.#redis.isLong) return 'Redis is not answering.';
    if (this.#database.isLong) return 'The database is not answering.';
    if (this.#isReadOnly) return 'The database is read-only.';
    const { what, at } = this.#full;
    return at > this.#committedAt && performance.now() - at < FULL_MS ? what : undefined;
  }

  committed(): void {
    this.#committedAt = performance.now();
  }

  async tick(): Promise<void> {
    this.#redis.tick();
    this.#database.tick();
  }

  /** Also how an instance that only reads learns of a failover, and lets go of its old connections. */
  async probe(): Promise<void> {
    this.#isReadOnly = !(await this.parts.ledger.takesWrites());
  }
}
