const EPOCH_MS = Date.UTC(2022, 0, 1);
const MAX_SECONDS = 2 ** 31 - 1;
const MAX_COUNT = 2 ** 32 - 1;
/** Long enough for a caller whose clock is a day behind, which must not start a day's count again. */
const COUNTER_SECONDS = 3 * 86_400;

/** The part of an ioredis client that is used. */
export interface Counters {
  incr(key: string): Promise<number | string>;
  expire(key: string, seconds: number): Promise<unknown>;
}

export interface IdGeneratorOptions {
  /** Starts every key. `doorbuster-ids` unless given. */
  namespace?: string;
  /** Stands in for `Date.now`. */
  clock?: () => number;
}

/** 64-bit ids: a zero sign bit, 31 bits of seconds since 2022, and 32 bits of a Redis counter for the prefix and day. */
export class IdGenerator {
  constructor(
    private readonly redis: Counters,
    private readonly options: IdGeneratorOptions = {},
  ) {
    if (typeof redis?.incr !== 'function') throw new TypeError('Pass an ioredis client: new Redis(url).');
  }

  /** In decimal, since a JavaScript number would round it. Unique among the ids of its prefix. */
  async next(prefix: string): Promise<string> {
    if (typeof prefix !== 'string' || prefix === '') throw new TypeError('Give a prefix, such as "order".');
    const { namespace = 'doorbuster-ids', clock = Date.now } = this.options;
    // One reading for both the seconds and the day, or an id at midnight could pair a second with two counters.
    const now = clock();
    const seconds = Math.floor((now - EPOCH_MS) / 1000);
    if (!(seconds >= 0 && seconds <= MAX_SECONDS)) {
      throw new RangeError('The clock is outside 2022 to January 2090, which is all that these ids can hold.');
    }
    const key = `${namespace}:${prefix}:${new Date(now).toISOString().slice(0, 10)}`;
    const count = Number(await this.redis.incr(key));
    if (count === 1) await this.redis.expire(key, COUNTER_SECONDS);
    if (count > MAX_COUNT) throw new RangeError(`The prefix "${prefix}" has used all ${MAX_COUNT} ids of this day.`);
    return ((BigInt(seconds) << 32n) | BigInt(count)).toString();
  }
}

/** When an id was made, to the second, and its number within that day. */
export function parseId(id: string): { time: Date; count: number } {
  if (typeof id !== 'string' || !/^\d{1,19}$/.test(id) || BigInt(id) >= 2n ** 63n) {
    throw new TypeError('An id is a string of decimal digits, below 2^63.');
  }
  const value = BigInt(id);
  return { time: new Date(EPOCH_MS + Number(value >> 32n) * 1000), count: Number(BigInt.asUintN(32, value)) };
}
