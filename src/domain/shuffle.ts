import { chunksOf } from './page.js';

/** Of text, in lower-case hex. It is passed in, because a browser checks a draw with the same code. */
export type Sha256 = (text: string) => string;

/** A draw's entries, as two lists of numbers: a million objects would take three times the memory. */
export class Entries {
  readonly tickets: number[] = [];
  readonly quantities: number[] = [];

  add(ticket: number, quantity: number): void {
    this.tickets.push(ticket);
    this.quantities.push(quantity);
  }
}

const HASHES_A_TURN = 10_000;

const nextTurn = () => new Promise((resolve) => setTimeout(resolve));

/** The indexes of `keys`, from the least key to the greatest. */
function orderOf(keys: number[], breakTie = (_a: number, _b: number) => 0): number[] {
  return keys.map((_, i) => i).sort((a, b) => (keys[a] as number) - (keys[b] as number) || breakTie(a, b));
}

function listOf({ tickets, quantities }: Entries): string {
  const textOf = (some: number[]) => some.map((i) => `${tickets[i]}x${quantities[i]}`).join();
  return Array.from(chunksOf(orderOf(tickets), HASHES_A_TURN), textOf).join();
}

/**
 * The tickets in the order of the draw. Each one's rank depends on the whole list, so even someone who knows the seed
 * cannot tell a ticket's luck until the entries close.
 */
export async function shuffle(seed: string, entries: Entries, sha256: Sha256): Promise<number[]> {
  const { tickets } = entries;
  const digest = sha256(listOf(entries));
  const rankOf = (i: number) => sha256(`${seed}:${digest}:${tickets[i]}`);
  // Only the start of each rank is kept. The few that start alike are hashed again.
  const starts: number[] = [];
  for (const i of tickets.keys()) {
    starts.push(Number.parseInt(rankOf(i).slice(0, 7), 16));
    if ((i + 1) % HASHES_A_TURN === 0) await nextTurn();
  }
  return orderOf(starts, (a, b) => (rankOf(a) < rankOf(b) ? -1 : 1)).map((i) => tickets[i] as number);
}

/** What is wrong with a published draw, if anything. `entries` are in the order in which they were served. */
export async function objectToDraw(
  commitment: string,
  seed: string,
  entries: Entries,
  sha256: Sha256,
): Promise<string | undefined> {
  if (sha256(seed) !== commitment) return 'The seed is not the one that was committed to.';
  const drawn = await shuffle(seed, entries, sha256);
  // Equal tickets have equal ranks.
  if (drawn.some((ticket, i) => ticket === drawn[i - 1])) return 'A ticket is listed twice.';
  const wrong = drawn.findIndex((ticket, i) => ticket !== entries.tickets[i]);
  return wrong < 0 ? undefined : `Position ${wrong + 1} is not what the seed gives.`;
}
