import type { Place, Wish } from '../domain/line.js';
import type { Page, PageQuery } from '../domain/page.js';
import { Refusal } from '../domain/refusal.js';
import { awaitsDraw, type Sale } from '../domain/sale.js';
import type { Joined } from '../ledger/line-writes.js';
import { Batcher } from '../runtime/batcher.js';
import { UNAVAILABLE } from './buying/purchase.js';
import type { Parts } from './parts.js';
import { NO_SUCH_SALE } from './sales.js';
import type { Follower } from './sync/follower.js';

/** `position` is 1 for the next to be served, and null for anyone who is not waiting. */
export type Standing = Place & { position: number | null };

interface Joining extends Wish {
  saleId: string;
  answer(answer: Joined | Refusal): void;
}

/** Waitlists and draws. They are decided in the ledger, and the gate sees only the orders that come of them. */
export class Lines {
  /** A crowd that has just heard "sold out" joins as fast as it came to buy. */
  readonly #joins = new Batcher<Joining>({
    maxBatch: 500,
    run: async (joins) => {
      const answers = await this.follower.resultOf(this.parts.ledger.join(joins[0].saleId, joins));
      for (const [i, { answer }] of joins.entries())
        answer(answers instanceof Refusal ? answers : (answers[i] ?? UNAVAILABLE));
    },
    fail: (joins, error) => {
      this.parts.monitor.fault('lines', error);
      for (const { answer } of joins) answer(UNAVAILABLE);
    },
  });

  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
  ) {}

  async join({ id: saleId }: Sale, wish: Wish): Promise<{ standing: Standing; isNew: boolean } | Refusal> {
    const joined = await new Promise<Joined | Refusal>(
      (answer) => this.#joins.add(saleId, { ...wish, saleId, answer }) || answer(UNAVAILABLE),
    );
    return joined instanceof Refusal
      ? joined
      : { standing: await this.#standing(saleId, joined.place, joined.position), isNew: joined.isNew };
  }

  async get({ id }: Sale, buyerId: string): Promise<Standing | Refusal> {
    const place = await this.parts.ledger.forCrowd((read) => read.line.placeOf(id, buyerId));
    return place ? this.#standing(id, place) : new Refusal('not_found', 'You are not in this line.');
  }

  async leave({ id }: Sale, buyerId: string): Promise<Standing | Refusal> {
    const place = await this.follower.resultOf(this.parts.ledger.leave(id, buyerId));
    return place instanceof Refusal ? place : { ...place, position: null };
  }

  async list(saleId: string, query: PageQuery & { status?: Place['status'] }): Promise<Page<Place> | Refusal> {
    return this.parts.ledger.forCrowd(async (read) =>
      (await read.head(saleId)) ? read.line.list(saleId, query) : NO_SUCH_SALE,
    );
  }

  async #standing(saleId: string, place: Place, known?: number): Promise<Standing> {
    if (place.status !== 'waiting') return { ...place, position: null };
    // A place that has been dealt has no position until all have been.
    const sale = this.parts.catalog.get(saleId);
    if (sale && awaitsDraw(sale)) return { ...place, status: 'entered', position: null };
    return {
      ...place,
      position: known ?? (await this.parts.ledger.forCrowd((read) => read.line.positionOf(saleId, place.place))),
    };
  }
}
