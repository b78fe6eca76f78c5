import { createHash } from 'node:crypto';

export const sha = (text: string) => createHash('sha256').update(text).digest('hex');

/** The order of a draw as the docs give it, with nothing from the product. Each entry is for one unit. */
export function drawByTheDocs(seed: string, tickets: number[]): { ticket: number; rank: string }[] {
  const digest = sha(
    tickets
      .toSorted((a, b) => a - b)
      .map((ticket) => `${ticket}x1`)
      .join(','),
  );
  return tickets
    .map((ticket) => ({ ticket, rank: sha(`${seed}:${digest}:${ticket}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
}
