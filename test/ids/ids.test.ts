import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished } from 'vitest';
import { IdGenerator, parseId } from '../../src/ids/index.js';
import { hasRedis, useRedis } from '../support/backends.js';

describe.skipIf(!hasRedis)('the id generator', () => {
  const server = useRedis();
  function generator(time?: string): IdGenerator {
    const redis = new Redis(server().url);
    onTestFinished(() => redis.disconnect());
    return new IdGenerator(redis, time ? { clock: () => Date.parse(time) } : {});
  }

  it('gives 300 concurrent callers 30,000 different ids, rising for each', async () => {
    const generators = [generator(), generator(), generator()];
    async function caller(ids: IdGenerator): Promise<bigint[]> {
      const own: bigint[] = [];
      while (own.length < 100) own.push(BigInt(await ids.next('order')));
      return own;
    }
    const all = await Promise.all(generators.flatMap((ids) => Array.from({ length: 100 }, () => caller(ids))));
    expect(new Set(all.flat()).size).toBe(30_000);
    for (const own of all) expect(own).toEqual(own.toSorted((a, b) => Number(a - b)));
  });

  it('lays out sign, seconds and count', async () => {
    expect(await generator('2022-01-01T00:00:01.999Z').next('layout')).toBe('4294967297');
    await server().call('SET', 'doorbuster-ids:layout:2090-01-19', String(2 ** 32 - 2));
    const last = generator('2090-01-19T03:14:07Z');
    expect(await last.next('layout')).toBe('9223372036854775807');
    expect(parseId('9223372036854775807')).toEqual({ time: new Date('2090-01-19T03:14:07Z'), count: 2 ** 32 - 1 });
    await expect(last.next('layout')).rejects.toThrow('has used all');
  });

  it('counts for each prefix and UTC day, and lets old counters expire', async () => {
    const [evening, morning] = [generator('2026-03-01T23:59:59Z'), generator('2026-03-02T00:00:00Z')];
    const ids = [await evening.next('a'), await evening.next('a'), await evening.next('b'), await morning.next('a')];
    expect(ids.map((id) => parseId(id).count)).toEqual([1, 2, 1, 1]);
    expect(await server().call('TTL', 'doorbuster-ids:a:2026-03-01')).toBeGreaterThan(2 * 86_400);
  });

  it('refuses what it cannot hold', async () => {
    await expect(generator('2021-12-31T23:59:59Z').next('a')).rejects.toThrow('clock');
    await expect(generator('2090-01-19T03:14:08Z').next('a')).rejects.toThrow('clock');
    await expect(generator().next('')).rejects.toThrow('prefix');
    for (const id of ['-1', '9223372036854775808', 5]) expect(() => parseId(id as string)).toThrow('decimal digits');
  });
});
