import { setTimeout as sleep } from 'node:timers/promises';
import { type Deal, TendLine } from '../domain/commands/lines.js';
import { sha256 } from '../domain/draw.js';
import { canServe, isDealing, isDrawDue } from '../domain/line.js';
import { Refusal } from '../domain/refusal.js';
import type { Sale } from '../domain/sale.js';
import { shuffle } from '../domain/shuffle.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import { UnderWay } from '../runtime/under-way.js';
import type { Parts } from './parts.js';

export const TENDER_PAUSE_MS = 200;
/**
 * On SQLite a step blocks the event loop, and a purchase needs several passes of that loop. This pause lets waiting
 * purchases finish.
 */
const BETWEEN_STEPS_MS = 20;
const STEP_WAIT_MS = 500;

/** Carries out the draws that are due, and goes on serving lines that were too long for one transaction. */
export class LineTender {
  /** By the sale's uid. A worker that lacks one works it out again, and gets the same. */
  readonly #deals = new Map<string, Deal>();
  /** The uids of the sales whose last step has not come back. */
  readonly #busy = new Set<string>();
  #isShuffling = false;
  readonly #underWay: UnderWay;

  constructor(
    private readonly parts: Pick<Parts, 'catalog' | 'clock' | 'ledger' | 'monitor'>,
    private readonly commits: Pick<CommitQueue, 'run'>,
  ) {
    this.#underWay = new UnderWay((error) => parts.monitor.fault('lines', error));
  }

  /** One step for each line, so that a long draw or a stuck sale keeps no other waiting. True if a line moved. */
  async pass(): Promise<boolean> {
    const { catalog, clock } = this.parts;
    const now = clock.now();
    const due = catalog.all().filter((sale) => isDrawDue(sale, now) || canServe(sale, now));
    for (const uid of this.#deals.keys()) if (!due.some((sale) => sale.uid === uid)) this.#deals.delete(uid);
    const steps = due
      .filter(({ uid }) => !this.#busy.has(uid))
      .map((sale) => {
        this.#busy.add(sale.uid);
        return this.#tend(sale).finally(() => this.#busy.delete(sale.uid));
      });
    return (await this.#underWay.waitAWhile(steps, STEP_WAIT_MS)).some((hasMoved) => hasMoved);
  }

  stop(): Promise<void> {
    return this.#underWay.finish();
  }

  async #tend({ id, uid, head }: Sale): Promise<boolean> {
    const deal = this.#deals.get(uid);
    const sale = await this.commits.run(new TendLine(id, deal));
    if (sale instanceof Refusal) return false;
    if (!isDealing(sale)) return sale.head.seq > head.seq;
    if (deal?.closedAt === sale.line.draw?.closedAt) return sleep(BETWEEN_STEPS_MS, true);
    // One at a time, since each holds all its entries in memory.
    if (this.#isShuffling) return sleep(BETWEEN_STEPS_MS, true);
    this.#isShuffling = true;
    return this.#shuffle(sale).finally(() => {
      this.#isShuffling = false;
    });
  }

  /** With no lock held, since the entries have closed. */
  async #shuffle({ id, uid, line: { draw, size, places: tickets } }: Sale): Promise<boolean> {
    const entries = await this.parts.ledger.read.line.entries(id);
    if (!draw?.closedAt || entries.tickets.length !== size) return false;
    const places = new Int32Array(tickets + 1);
    for (const [i, ticket] of (await shuffle(draw.seed, entries, sha256)).entries()) places[ticket] = i + 1;
    this.#deals.set(uid, { closedAt: draw.closedAt, places });
    return true;
  }
}
