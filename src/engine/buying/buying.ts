import { refuseByWindow } from '../../domain/decision.js';
import { shardOf } from '../../domain/delta.js';
import { digestKey, newId } from '../../domain/ids.js';
import { refuseByLine } from '../../domain/line.js';
import { type Claim, queuedOrder } from '../../domain/order.js';
import { type PurchaseRefusalCode, Refusal } from '../../domain/refusal.js';
import { availableOf, type Head, type Sale } from '../../domain/sale.js';
import { type Admission, MAX_ADMIT } from '../../gate/gate.js';
import { Batcher } from '../../runtime/batcher.js';
import { needsGate, type Parts, shardFor } from '../parts.js';
import { CLOCK_LAG_MS } from '../sync/clock.js';
import type { Follower } from '../sync/follower.js';
import { type Answer, answerWith, KEY_REUSED, type Purchase, UNAVAILABLE } from './purchase.js';
import { Retries } from './retries.js';
import type { Waiters } from './waiters.js';
import type { Writer } from './writer.js';

export interface PurchaseRequest {
  buyerId: string;
  quantity: number;
  unitAmount?: number | undefined;
  idempotencyKey?: string | undefined;
  /** How long to wait for the ledger before answering `queued`. */
  waitMs: number;
}

/** Takes a purchase from the request through the gate to its answer. */
export class Buying {
  readonly #retries: Retries;
  readonly #batcher = new Batcher<Purchase>({
    maxBatch: MAX_ADMIT,
    run: (purchases) => this.#admit(purchases),
    fail: (purchases, error) => {
      this.parts.monitor.fault('gate', error);
      for (const purchase of purchases) this.#retries.refuse(purchase, UNAVAILABLE);
    },
  });

  constructor(
    private readonly parts: Parts,
    private readonly follower: Follower,
    private readonly waiters: Waiters,
    private readonly writer: Writer,
    private readonly buyerRate: number,
  ) {
    this.#retries = new Retries(parts);
  }

  /** A refusal that holds for any buyer, from this instance's own copy of the sale. Not for requests with a key. */
  refuseLocally(sale: Sale): PurchaseRefusalCode | undefined {
    const { terms, counts } = sale;
    if (!this.parts.catalog.isFresh) return undefined;
    const now = this.parts.clock.now();
    // Our clock may lag the gate's, and the first instant of a sale is the one that counts.
    if (now < terms.startsAt) return now + CLOCK_LAG_MS < terms.startsAt ? 'not_started' : undefined;
    return refuseByWindow(terms, now) ?? refuseByLine(sale) ?? (availableOf(counts) === 0 ? 'sold_out' : undefined);
  }

  buy(sale: Sale, { buyerId, quantity, unitAmount, idempotencyKey, waitMs }: PurchaseRequest): Promise<Answer> {
    const id = newId(this.parts.clock.now());
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    const lane = sale.shards === 1 ? sale.uid : `${sale.uid}:${shardOf(buyerId, sale.shards)}`;
    return new Promise((answer) => {
      if (!this.#batcher.add(lane, { id, buyerId, quantity, key, unitAmount, sale, waitMs, answer }))
        answer(UNAVAILABLE);
    });
  }

  async #admit(purchases: [Purchase, ...Purchase[]]): Promise<void> {
    const { gate, clock } = this.parts;
    const { sale, buyerId } = purchases[0];
    const shard = shardFor(sale, buyerId);
    const reply = await gate.admit(shard, purchases, this.buyerRate, this.writer.hasRoom(shard));
    if (reply) {
      this.writer.accept(shard, reply.taken);
      for (const [i, purchase] of purchases.entries())
        this.#pursue(purchase, reply.admissions[i] as Admission, reply.head);
      return;
    }

    const now = clock.now();
    const shut = needsGate(sale, now) ? undefined : refuseByWindow(sale.terms, now);
    if (!shut) this.follower.nudge(sale.id, shard);
    for (const purchase of purchases) this.#retries.refuse(purchase, shut ? new Refusal(shut) : UNAVAILABLE);
  }

  #pursue(purchase: Purchase, admission: Admission, head: Head): void {
    switch (admission.verdict) {
      case 'admitted':
      case 'queued':
        this.#await(purchase, admission.claim);
        return;
      case 'placed':
        // The ledger has the order, unless it was restored from a backup and the gate has yet to notice.
        this.#retries.refuse(purchase, UNAVAILABLE);
        return;
      case 'rate_limited':
      case 'unavailable':
        purchase.answer(new Refusal(admission.verdict));
        return;
      default:
        this.#retries.refuse(purchase, new Refusal(admission.verdict), head);
    }
  }

  #await(purchase: Purchase, claim: Claim): void {
    if (claim.quantity !== purchase.quantity) {
      purchase.answer(KEY_REUSED);
      return;
    }
    this.waiters.wait(claim.id, purchase.waitMs, (order) => {
      if (order) purchase.answer(answerWith(order, purchase));
      else purchase.answer({ kind: 'queued', order: queuedOrder(purchase.sale, claim, this.parts.clock.now()) });
    });
  }
}
