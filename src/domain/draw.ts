import { hash, randomBytes } from 'node:crypto';

export interface Draw {
  /** Secret until `drawnAt`. */
  seed: string;
  /** From then on the entries cannot change, and are being dealt their places. */
  closedAt: number | null;
  drawnAt: number | null;
  entrants: number;
}

export function newDraw(): Draw {
  return { seed: randomBytes(32).toString('hex'), closedAt: null, drawnAt: null, entrants: 0 };
}

export const sha256 = (text: string) => hash('sha256', text);

export const commitmentTo = (seed: string) => sha256(seed);
