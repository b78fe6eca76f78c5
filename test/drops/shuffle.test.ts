import { expect, it } from 'vitest';
import { sha256 } from '../../src/domain/draw.js';
import { Entries, objectToDraw, shuffle } from '../../src/domain/shuffle.js';
import { times } from '../support/client.js';
import { drawByTheDocs, sha } from '../support/draws.js';

function entriesOf(tickets: number[], quantity = 1): Entries {
  const entries = new Entries();
  for (const ticket of tickets) entries.add(ticket, quantity);
  return entries;
}

const ten = entriesOf(times(10, (i) => i + 1));

it('gives each ticket the same chance of each position', async () => {
  const counts = times(100, () => 0);
  for (let seed = 0; seed < 3000; seed++) {
    for (const [position, ticket] of (await shuffle(`seed-${seed}`, ten, sha256)).entries())
      (counts[10 * position + ticket - 1] as number)++;
  }
  // 81 degrees of freedom: 127 is exceeded by chance once in a thousand.
  expect(counts.reduce((sum, count) => sum + (count - 300) ** 2 / 300, 0) * 0.9).toBeLessThan(127);
});

it('gives the documented order to a crowd in which some ranks start alike', async () => {
  const tickets = times(100_000, (i) => 1 + ((i * 7919) % 100_003));
  const expected = drawByTheDocs('seed', tickets);
  expect(expected.length - new Set(expected.map(({ rank }) => rank.slice(0, 7))).size).toBeGreaterThan(10);
  expect((await shuffle('seed', entriesOf(tickets), sha256)).join()).toBe(expected.map(({ ticket }) => ticket).join());
});

it('objects to positions that were swapped, and to an entry that was dropped, repeated or changed', async () => {
  const drawn = await shuffle('seed', ten, sha256);
  const lists = [
    entriesOf(drawn),
    entriesOf([]),
    entriesOf([...drawn.slice(0, 2).reverse(), ...drawn.slice(2)]),
    entriesOf(drawn.slice(1)),
    entriesOf([...drawn, ...drawn.slice(-1)]),
    entriesOf(drawn, 2),
  ];
  const moved = expect.stringContaining('is not what the seed gives');
  expect(await Promise.all(lists.map((list) => objectToDraw(sha('seed'), 'seed', list, sha256)))).toEqual([
    undefined,
    undefined,
    moved,
    moved,
    'A ticket is listed twice.',
    moved,
  ]);
});
