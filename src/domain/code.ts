import { createHmac } from 'node:crypto';

export const CODE_LENGTH = { least: 4, most: 64 };
/** A buyer can try this many wrong codes in a sale at once, and then one after each pause. */
export const WRONG_CODES = 10;
export const WRONG_CODE_PAUSE_SECONDS = 600;

/** No letters that look alike, such as O and 0. Twelve of these are 58 bits. */
const LETTERS = '23456789ABCDEFGHJKMNPQRSTVWXYZ';

/** A presale code of one sale. */
export interface Code {
  /** As `plainCode` gives it. */
  code: string;
  /** As the operator gave it. */
  typed: string;
  uses: number;
  used: number;
}

/** What one buyer has done with a sale's codes. */
export interface CodeUse {
  buyerId: string;
  /** The one that has admitted them. */
  code: string | null;
  /** When their wrong codes will all have been forgiven. */
  forgivenAt: number;
}

/** Letter case, width, spaces, dashes and invisible marks do not make another code. */
export const plainCode = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/[\s\p{Cf}\p{Pd}]/gu, '')
    .toUpperCase();

/** The same secret seed makes the same codes, so that a request which is sent again makes no more. */
export function makeCodes(seed: string, count: number): string[] {
  return Array.from({ length: count }, (_, i) => {
    const bytes = createHmac('sha256', seed).update(String(i)).digest();
    return Array.from({ length: 12 }, (_, at) => LETTERS[bytes.readUInt16BE(2 * at) % LETTERS.length]).join('');
  });
}
