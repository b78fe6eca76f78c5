import { hash, randomBytes } from 'node:crypto';

export interface Draw {
  /** Secret until `drawnAt`. */
  seed: string;
  drawnAt: number | null;
  entrants: number;
}

export interface Ticket {
  ticket: number;
  quantity: number;
}

export const newDraw = (): Draw => ({ seed: randomBytes(32).toString('hex'), drawnAt: null, entrants: 0 });

export const commitmentTo = (seed: string) => hash('sha256', seed);

/**
 * The entries in the order of the draw. Each one's rank depends on the whole list, so even someone who knows the seed
 * cannot tell a ticket's luck until the entries close.
 */
export function shuffle<Entry extends Ticket>(seed: string, entries: Entry[]): Entry[] {
  const list = entries.toSorted((a, b) => a.ticket - b.ticket).map(({ ticket, quantity }) => `${ticket}x${quantity}`);
  const digest = hash('sha256', list.join());
  return entries
    .map((entry) => ({ entry, rank: hash('sha256', `${seed}:${digest}:${entry.ticket}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ entry }) => entry);
}

/** What is wrong with a published draw, if anything. `entries` are in the order in which they were served. */
export function objectToDraw(commitment: string, seed: string, entries: Ticket[]): string | undefined {
  if (commitmentTo(seed) !== commitment) return 'The seed is not the one that was committed to.';
  if (new Set(entries.map(({ ticket }) => ticket)).size < entries.length) return 'A ticket is listed twice.';
  const wrong = shuffle(seed, entries).findIndex((entry, i) => entry !== entries[i]);
  return wrong < 0 ? undefined : `Position ${wrong + 1} is not what the seed gives.`;
}
