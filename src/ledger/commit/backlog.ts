import type { Command } from '../../domain/commands/command.js';
import { addTo, groupBy } from '../../domain/page.js';

export const MAX_BATCH = 2000;
const MAX_WAITING = 50_000;
/** Lower, so that a sale that is stuck leaves room for the others. */
export const MAX_WAITING_A_SALE = 10_000;

/** A command on its way to a batch. */
export interface Ticket<Caller> {
  command: Command<unknown>;
  caller: Caller;
  /** Its index among its caller's commands. */
  index: number;
  /** Its number, in the order of arrival. */
  number: number;
  /** The largest batch that it may be in. After a batch fails this is halved, until the command at fault is alone. */
  maxBatch: number;
  tries: number;
}

/** The commands that wait: each sale's in order of arrival, and the sales in the order of their turns. */
export class Backlog<Caller> {
  readonly #bySale = new Map<string, Ticket<Caller>[]>();
  #size = 0;
  #arrivals = 0;

  saleIds(): Iterable<string> {
    return this.#bySale.keys();
  }

  sizeOf(saleId: string): number {
    return this.#bySale.get(saleId)?.length ?? 0;
  }

  hasRoom(saleId: string): boolean {
    return this.#size < MAX_WAITING && this.sizeOf(saleId) < MAX_WAITING_A_SALE;
  }

  add(command: Command<unknown>, caller: Caller, index: number): void {
    const ticket = { command, caller, index, number: this.#arrivals++, maxBatch: MAX_BATCH, tries: 0 };
    addTo(this.#bySale, command.saleId, ticket);
    this.#size++;
  }

  /** A batch from these sales, in order of arrival. A sale that had a share and has more goes to the back. */
  take(saleIds: string[], limit = MAX_BATCH): Ticket<Caller>[] {
    const batch: Ticket<Caller>[] = [];
    let room = limit;
    for (const saleId of saleIds) {
      const waiting = this.#bySale.get(saleId) ?? [];
      const before = batch.length;
      for (const ticket of waiting) {
        if (batch.length >= Math.min(room, ticket.maxBatch)) break;
        room = Math.min(room, ticket.maxBatch);
        batch.push(ticket);
      }
      if (batch.length === before) continue;
      this.#bySale.delete(saleId);
      if (waiting.length > batch.length - before) this.#bySale.set(saleId, waiting.slice(batch.length - before));
    }
    this.#size -= batch.length;
    return saleIds.length > 1 ? batch.sort((a, b) => a.number - b.number) : batch;
  }

  /** They stay ahead of their sales' later commands. */
  putBack(tickets: Ticket<Caller>[]): void {
    for (const [saleId, own] of groupBy(tickets, ({ command }) => command.saleId)) {
      this.#bySale.set(saleId, own.concat(this.#bySale.get(saleId) ?? []));
    }
    this.#size += tickets.length;
  }
}
