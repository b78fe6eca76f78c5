import { hash } from 'node:crypto';
import type { Group } from '../domain/group.js';
import type { Sale } from '../domain/sale.js';

/** A sale's state also changes with the time alone. */
const CACHE_MS = 100;
const MAX_CACHED_BYTES = 16 * 1024 * 1024;
const COMMA = Buffer.from(',');

export interface Cached {
  body: Buffer;
  etag: string;
}

interface Shown {
  group: Group | undefined;
  json: Buffer;
}

/** The public JSON of sales, and the replies made of it. A commit outdates only the replies that show its sale. */
export class SaleCache {
  #shown = new Map<Sale, Shown>();
  #replies = new Map<string, Cached & { parts: Shown[] }>();
  #until = 0;
  #bytes = 0;

  constructor(
    private readonly groupOf: (sale: Sale) => Group | undefined,
    private readonly view: (sale: Sale, group: Group | undefined, now: number) => object,
  ) {}

  /** `around` is the text before the sales and after them. */
  replyWith(sales: Sale[], [before, after]: [string, string], now: number): Cached {
    if (now >= this.#until || this.#bytes > MAX_CACHED_BYTES) {
      [this.#shown, this.#replies, this.#until, this.#bytes] = [new Map(), new Map(), now + CACHE_MS, 0];
    }
    const parts = sales.map((sale) => this.#show(sale, now));
    const key = `${sales[0]?.id} ${sales.at(-1)?.id} ${sales.length} ${after}`;
    const known = this.#replies.get(key);
    if (known?.parts.every((part, i) => part === parts[i])) return known;
    const items = parts.flatMap(({ json }, i) => (i === 0 ? json : [COMMA, json]));
    const body = Buffer.concat([Buffer.from(before), ...items, Buffer.from(after)]);
    const reply = { body, etag: `"${hash('sha1', body, 'base64url')}"`, parts };
    this.#replies.set(key, reply);
    this.#bytes += body.length - (known?.body.length ?? 0);
    return reply;
  }

  #show(sale: Sale, now: number): Shown {
    const group = this.groupOf(sale);
    const known = this.#shown.get(sale);
    if (known && known.group === group) return known;
    const shown = { group, json: Buffer.from(JSON.stringify(this.view(sale, group, now))) };
    this.#shown.set(sale, shown);
    this.#bytes += shown.json.length;
    return shown;
  }
}
