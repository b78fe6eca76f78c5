import { type Locks, redisLocks } from '../locks/index.js';
import type { Workbench } from './workbench.js';

export function split(units: number, parts: number): number[] {
  const each = Math.floor(units / parts);
  return Array.from({ length: parts }, (_, part) => (part < parts - 1 ? each : units - each * part));
}

/** An index, with a chance in proportion to its weight. -1 if all are zero. */
export function pickWeighted(weights: number[], random = Math.random()): number {
  let rest = random * weights.reduce((sum, weight) => sum + weight, 0);
  return weights.findIndex((weight) => {
    rest -= weight;
    return rest < 0;
  });
}

/** The emptier a part, the heavier. */
export function returnWeights(levels: number[]): number[] {
  const fullest = Math.max(...levels);
  return levels.map((level) => fullest - level + 1);
}

/** Stock in several Redis keys with a lock each. Every change is logged in SQL, from which a lost key is rebuilt. */
export class SplitStock {
  readonly #locks: Locks;

  constructor(
    private readonly bench: Workbench,
    private readonly parts: number,
  ) {
    this.#locks = redisLocks(bench.redis, { prefix: bench.key('locks') });
    bench.defer(() => this.#locks.close());
  }

  async fill(sale: number, units: number): Promise<void> {
    for (const [part, share] of split(units, this.parts).entries()) await this.#change(sale, part, share);
  }

  /** False if every part is empty. */
  async take(sale: number): Promise<boolean> {
    for (;;) {
      const part = pickWeighted(await this.levels(sale));
      if (part < 0) return false;
      if (await this.#change(sale, part, -1)) return true;
    }
  }

  async giveBack(sale: number): Promise<void> {
    await this.#change(sale, pickWeighted(returnWeights(await this.levels(sale))), 1);
  }

  async levels(sale: number): Promise<number[]> {
    const keys = Array.from({ length: this.parts }, (_, part) => this.#key(sale, part));
    const rebuild = (part: number) => this.#locked(sale, part, () => this.#level(sale, part));
    const cached = await this.bench.redis.mget(keys);
    return Promise.all(cached.map((level, part) => (level === null ? rebuild(part) : Number(level))));
  }

  #change(sale: number, part: number, delta: number): Promise<boolean> {
    const { redis, shop } = this.bench;
    return this.#locked(sale, part, async () => {
      const level = (await this.#level(sale, part)) + delta;
      if (level < 0) return false;
      await shop.query('insert into stock_log (sale, part, delta) values (?, ?, ?)', sale, part, delta);
      await redis.set(this.#key(sale, part), level);
      return true;
    });
  }

  /** Only under the part's lock, or a rebuild could overwrite a change that it did not see. */
  async #level(sale: number, part: number): Promise<number> {
    const { redis, shop } = this.bench;
    const cached = await redis.get(this.#key(sale, part));
    if (cached !== null) return Number(cached);
    const { rows } = await shop.query(
      'select sum(delta) as total from stock_log where sale = ? and part = ?',
      sale,
      part,
    );
    const level = Number(rows[0]?.total ?? 0);
    await redis.set(this.#key(sale, part), level);
    return level;
  }

  /** Not `withLock`, whose async context would slow every promise of the process. */
  async #locked<Result>(sale: number, part: number, work: () => Promise<Result>): Promise<Result> {
    const lock = await this.#locks.tryLock(`${sale}:${part}`, { waitMs: Infinity });
    return work().finally(() => lock?.release());
  }

  #key(sale: number, part: number): string {
    return this.bench.key(sale, 'part', part);
  }
}
