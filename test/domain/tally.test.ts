import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addCount } from '../../src/domain/page.js';
import { Tally } from '../../src/domain/tally.js';
import { times } from '../support/client.js';
import { AWKWARD_BUYERS } from '../support/fixtures.js';

it('counts as a Map does', () => {
  const text = fc.oneof(
    fc.constantFrom('', 'a', 'aa', '张'.repeat(600), ...AWKWARD_BUYERS),
    fc.string({ unit: 'binary' }),
  );
  const moves = fc.array(fc.tuple(text, fc.constantFrom(-2, -1, 0, 1, 2, 1_000_000)), { maxLength: 300, size: 'max' });
  const property = fc.property(moves, (some) => {
    const [tally, map] = [new Tally(), new Map<string, number>()];
    for (const [key, moved] of some) {
      expect(tally.get(key)).toBe(map.get(key) ?? 0);
      addCount(map, key, moved);
      expect([tally.add(key, moved), tally.size]).toEqual([map.get(key) ?? 0, map.size]);
    }
    expect([...tally.keys()].sort()).toEqual([...map.keys()].sort());
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

it('keeps every count and id as it grows', () => {
  const tally = new Tally();
  const ids = times(200_000, (i) => tally.add(`buyer-${i}`, i + 1) && tally.idOf(`buyer-${i}`));
  expect(ids.filter((id, i) => tally.idOf(`buyer-${i}`) !== id || tally.get(`buyer-${i}`) !== i + 1)).toEqual([]);
  expect([tally.size, new Set(ids).size, ids.includes(0), tally.idOf('nobody')]).toEqual([200_000, 200_000, false, 0]);
});

it('refuses a text that it would have to cut short', () => {
  expect(() => new Tally().add('😀'.repeat(513), 1)).toThrow('up to 2048 bytes');
});
