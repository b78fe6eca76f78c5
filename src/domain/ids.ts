import { hash, randomFillSync } from 'node:crypto';
import { decodeTime, encodeTime } from 'ulid';

export const MAX_BUYER_ID_BYTES = 255;

const CROCKFORD = Buffer.from('0123456789ABCDEFGHJKMNPQRSTVWXYZ');
const RANDOM_LENGTH = 16;

// ulid() asks for randomness, and joins strings, once for each character. Here a thousand ids share that work.
const pool = Buffer.alloc(1024 * RANDOM_LENGTH);
let used = pool.length;
let time = { now: Number.NaN, text: '' };

/** A ULID: ordered by time, and with 80 bits that cannot be guessed. */
export function newId(now: number): string {
  if (used === pool.length) {
    randomFillSync(pool);
    for (let i = 0; i < pool.length; i++) pool[i] = CROCKFORD[(pool[i] as number) % 32] as number;
    used = 0;
  }
  if (now !== time.now) time = { now, text: encodeTime(now) };
  used += RANDOM_LENGTH;
  return time.text + pool.toString('latin1', used - RANDOM_LENGTH, used);
}

export function timeOfId(id: string): number {
  return decodeTime(id);
}

/**
 * An Idempotency-Key at a fixed size, with none of its text left for Lua, an index or the journal. It is only ever compared
 * with the same caller's keys in the same sale, so 72 bits are ample: among a thousand, two match once in 10^16 times.
 * Each character more is in the index that the database must keep in memory.
 */
export function digestKey(idempotencyKey: string): string {
  return hash('sha256', idempotencyKey, 'base64url').slice(0, 12);
}

/** PostgreSQL cannot store NUL, and a lone surrogate has no UTF-8 form. */
export function isStorable(text: string): boolean {
  return text.isWellFormed() && !text.includes('\0');
}

/** U+FFFD is what undecodable bytes turn into, so ids that hold it could make two buyers into one. */
export function isBuyerId(text: string): boolean {
  return text !== '' && Buffer.byteLength(text) <= MAX_BUYER_ID_BYTES && isStorable(text) && !text.includes('\uFFFD');
}
