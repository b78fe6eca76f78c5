import { setTimeout as sleep } from 'node:timers/promises';
import { shuffle } from '../domain/draw.js';
import { canServe, isDealing, isDrawDue } from '../domain/line.js';
import { Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import type { Deal } from '../ledger/draw-writes.js';
import type { Parts } from './parts.js';
import type { Follower } from './sync/follower.js';

export const TENDER_PAUSE_MS = 200;
/** On SQLite a step holds the process, and a purchase needs several turns of it. This lets those that waited finish. */
const BETWEEN_STEPS_MS = 20;

/** Holds the draws that are due, and serves what one transaction could not. */
export class LineTender {
  /** By the sale's uid. A worker that lacks one works it out again, and gets the same. */
  readonly #deals = new Map<string, Deal>();

  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
  ) {}

  /** One step for each line, so that a long draw does not keep a short one waiting. True if a line moved. */
  async pass(): Promise<boolean> {
    const { catalog, clock, monitor } = this.parts;
    const now = clock.now();
    const due = catalog.all().filter((sale) => isDrawDue(sale, now) || canServe(sale, now));
    for (const uid of this.#deals.keys()) if (!due.some((sale) => sale.uid === uid)) this.#deals.delete(uid);
    let hasMoved = false;
    for (const sale of due) {
      // A sale that is locked elsewhere must not hold up the others' draws.
      if (await this.#tend(sale).catch((error) => monitor.fault('lines', error))) hasMoved = true;
    }
    return hasMoved;
  }

  async #tend({ id, uid }: Sale): Promise<boolean> {
    const deal = this.#deals.get(uid);
    const tended = await this.follower.after(this.parts.ledger.tendLine(id, deal));
    if (tended instanceof Refusal) return false;
    const { sale, commit } = tended;
    if (!isDealing(sale)) return commit !== null;
    return deal?.closedAt === sale.line.draw?.closedAt ? sleep(BETWEEN_STEPS_MS, true) : this.#shuffle(sale);
  }

  /** With no lock held, since the entries have closed. */
  async #shuffle({ id, uid, line: { draw, size, places: tickets } }: Sale): Promise<boolean> {
    const entries = await this.parts.ledger.read.line.entries(id);
    if (!draw?.closedAt || entries.tickets.length !== size) return false;
    const places = new Int32Array(tickets + 1);
    for (const [i, ticket] of (await shuffle(draw.seed, entries)).entries()) places[ticket] = i + 1;
    this.#deals.set(uid, { closedAt: draw.closedAt, places });
    return true;
  }
}
