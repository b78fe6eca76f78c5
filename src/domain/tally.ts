import { randomInt } from 'node:crypto';

const MAX_TEXT_BYTES = 2048;
/** A record is a count (4 bytes), the length of its text (2), and the text. */
const HEADER_BYTES = 6;
/** An address is the number of a block, and then this many bits for the offset in it. */
const OFFSET_BITS = 16;
const OFFSET_MASK = 2 ** OFFSET_BITS - 1;

/** So that nobody can choose ids that all land in one slot. */
const SEED = randomInt(2 ** 32);
const sought = Buffer.alloc(MAX_TEXT_BYTES + 4);

function hashOf(bytes: Buffer, from: number, to: number): number {
  let hash = SEED;
  for (let at = from; at < to; at++) {
    hash = Math.imul(hash ^ (bytes[at] as number), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  return hash;
}

/**
 * A count for each of a sale's buyers, or their keys, packed outside the JavaScript heap. It takes the bytes of the text
 * and about 17 more. In a Map, with the room that the collector keeps, a million buyers took over 100 MB.
 */
export class Tally {
  /** How many counts are not zero. One that has gone back to zero keeps its record. */
  size = 0;
  #records = 0;
  /** Addresses, by hash with linear probing. Zero is a free slot, so blocks are numbered from 1. */
  #slots = new Uint32Array(8);
  readonly #blocks = [Buffer.alloc(0)];
  #used = 0;

  /** A number that stands for the text for good, or 0 if it has never been added. */
  idOf(text: string): number {
    return this.#slots[this.#slotOf(encode(text))] as number;
  }

  get(text: string): number {
    const address = this.idOf(text);
    return address ? this.#blockOf(address).readInt32LE(address & OFFSET_MASK) : 0;
  }

  /** Returns the new count. */
  add(text: string, moved: number): number {
    const length = encode(text);
    const slot = this.#slotOf(length);
    const address = this.#slots[slot] || this.#insert(slot, length);
    const block = this.#blockOf(address);
    const before = block.readInt32LE(address & OFFSET_MASK);
    const after = before + moved;
    block.writeInt32LE(after, address & OFFSET_MASK);
    this.size += Number(after !== 0) - Number(before !== 0);
    return after;
  }

  /** Those whose count is not zero, in no order. */
  *keys(): Generator<string> {
    for (const address of this.#slots) {
      const block = this.#blockOf(address);
      const at = address & OFFSET_MASK;
      if (address && block.readInt32LE(at) !== 0) yield block.toString('utf8', at + HEADER_BYTES, endOf(block, at));
    }
  }

  #blockOf(address: number): Buffer {
    return this.#blocks[address >>> OFFSET_BITS] as Buffer;
  }

  /** The slot that has the sought text, or else the free one where it belongs. */
  #slotOf(length: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = hashOf(sought, 0, length) & mask; ; slot = (slot + 1) & mask) {
      const address = this.#slots[slot];
      if (!address || isSought(this.#blockOf(address), address & OFFSET_MASK, length)) return slot;
    }
  }

  #insert(slot: number, length: number): number {
    const bytes = HEADER_BYTES + length;
    if (this.#used + bytes > (this.#blocks.at(-1) as Buffer).length) {
      if (this.#blocks.length === 2 ** (32 - OFFSET_BITS)) throw new RangeError('A tally holds at most 4 GB');
      // The first blocks are small, since most sales are.
      this.#blocks.push(Buffer.alloc(Math.max(bytes, 2 ** Math.min(this.#blocks.length + 8, OFFSET_BITS))));
      this.#used = 0;
    }
    const address = (this.#blocks.length - 1) * 2 ** OFFSET_BITS + this.#used;
    const block = this.#blockOf(address);
    block.writeUInt16LE(length, this.#used + 4);
    for (let i = 0; i < length; i++) block[this.#used + HEADER_BYTES + i] = sought[i] as number;
    this.#used += bytes;
    this.#slots[slot] = address;
    if (++this.#records > this.#slots.length * 0.6) this.#grow();
    return address;
  }

  #grow(): void {
    const slots = new Uint32Array(this.#slots.length * 2);
    const mask = slots.length - 1;
    for (const address of this.#slots) {
      if (!address) continue;
      const block = this.#blockOf(address);
      const at = address & OFFSET_MASK;
      let slot = hashOf(block, at + HEADER_BYTES, endOf(block, at)) & mask;
      while (slots[slot]) slot = (slot + 1) & mask;
      slots[slot] = address;
    }
    this.#slots = slots;
  }
}

/** Makes it the sought text, and returns its length in bytes. */
function encode(text: string): number {
  const length = sought.write(text);
  if (length > MAX_TEXT_BYTES) throw new RangeError(`A tally takes texts of up to ${MAX_TEXT_BYTES} bytes`);
  return length;
}

const endOf = (block: Buffer, at: number) => at + HEADER_BYTES + block.readUInt16LE(at + 4);

function isSought(block: Buffer, at: number, length: number): boolean {
  if (block.readUInt16LE(at + 4) !== length) return false;
  for (let i = 0; i < length; i++) if (block[at + HEADER_BYTES + i] !== sought[i]) return false;
  return true;
}
