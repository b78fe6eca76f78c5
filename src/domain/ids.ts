import { hash, randomFillSync } from 'node:crypto';
import { decodeTime, ulid } from 'ulid';

export const MAX_BUYER_ID_BYTES = 255;

// Left to itself, ulid asks the system for randomness once for each character.
const pool = new Uint8Array(16_384);
let used = pool.length;

function pooledRandom(): number {
  if (used === pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  return (pool[used++] as number) / 256;
}

/** A ULID: ordered by time, and with 80 bits that cannot be guessed. */
export function newId(now: number): string {
  // ulid joins the id from 26 pieces, which V8 keeps as a tree of several hundred bytes until it is flattened.
  return ulid(now, pooledRandom).toUpperCase();
}

export function timeOfId(id: string): number {
  return decodeTime(id);
}

/** A buyer's Idempotency-Key at a fixed size, with none of its text left for Lua, an index or the journal. */
export function digestKey(idempotencyKey: string): string {
  return hash('sha256', idempotencyKey, 'base64url').slice(0, 22);
}

/** PostgreSQL cannot store NUL, and a lone surrogate has no UTF-8 form. */
export function isStorable(text: string): boolean {
  return text.isWellFormed() && !text.includes('\0');
}

/** U+FFFD is what undecodable bytes turn into, so ids that hold it could make two buyers into one. */
export function isBuyerId(text: string): boolean {
  return text !== '' && Buffer.byteLength(text) <= MAX_BUYER_ID_BYTES && isStorable(text) && !text.includes('\uFFFD');
}
