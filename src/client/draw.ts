import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Draw } from '../contract/types.js';
import { Entries, objectToDraw } from '../domain/shuffle.js';
import type { CallOptions, Client } from './client.js';
import { pagesOf } from './paging.js';

export interface DrawCheckOptions extends CallOptions {
  /** The one that was seen before the draw. Without it, the one that the server gives now. */
  commitment?: string | undefined;
  /** One's own, to find it in the list. */
  ticket?: number | undefined;
  onProgress?(read: number, entrants: number): void;
}

export interface DrawCheck extends Pick<Draw, 'commitment' | 'drawsAt' | 'seed' | 'entrants'> {
  /** False also before the draw, when `seed` is null. */
  ok: boolean;
  problems: string[];
  /** Of `ticket`. */
  position: number | null;
}

/** `crypto.subtle` is missing on pages that are not served over HTTPS, and slow for many short texts. */
const hashText = (text: string) => bytesToHex(sha256(utf8ToBytes(text)));

/** Works out the order of a draw again from public data, and compares it with the published one. */
export async function checkDraw(
  client: Pick<Client, 'getDraw'>,
  saleId: string,
  { commitment: seen, ticket, onProgress, ...options }: DrawCheckOptions = {},
): Promise<DrawCheck> {
  const entries = new Entries();
  const { tickets } = entries;
  let first: Draw | undefined;
  let hasGaps = false;
  for await (const page of pagesOf(client.getDraw, { saleId }, options)) {
    first ??= page;
    for (const entry of page.items) {
      entries.add(entry.ticket, entry.quantity);
      hasGaps ||= entry.position !== tickets.length;
    }
    onProgress?.(tickets.length, page.entrants ?? 0);
  }

  const { commitment, drawsAt, seed, entrants } = first as Draw;
  const position = tickets.indexOf(ticket ?? 0) + 1 || null;
  const problems: string[] = [];
  if (seed === null) problems.push('The draw has not been held.');
  else {
    const objection = await objectToDraw(seen?.toLowerCase() ?? commitment, seed, entries, hashText);
    if (objection) problems.push(objection);
    if (hasGaps || tickets.length !== entrants) problems.push('The list has gaps.');
    if (ticket !== undefined && position === null) problems.push(`Ticket ${ticket} is not in the draw.`);
  }
  return { ok: problems.length === 0, problems, commitment, drawsAt, seed, entrants, position };
}
