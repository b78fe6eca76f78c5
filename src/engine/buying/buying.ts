import { setTimeout as sleep } from 'node:timers/promises';
import { refuseByWindow } from '../../domain/decision.js';
import { shardOf } from '../../domain/delta.js';
import { digestKey, newId } from '../../domain/ids.js';
import { refuseByLine } from '../../domain/line.js';
import { type Claim, queuedOrder } from '../../domain/order.js';
import { type PurchaseRefusalCode, Refusal, UNAVAILABLE } from '../../domain/refusal.js';
import { availableOf, type Head, hasEnded, type Sale, stateOf } from '../../domain/sale.js';
import { type Admission, MAX_ADMIT, type ShardRef } from '../../gate/gate.js';
import { Batcher } from '../../runtime/batcher.js';
import { withDeadline } from '../../runtime/deadline.js';
import { isCurrent, needsGate, type Parts, shardFor } from '../parts.js';
import type { PaymentRules } from '../payment-rules.js';
import { CLOCK_LAG_MS } from '../sync/clock.js';
import type { Follower } from '../sync/follower.js';
import type { Barred } from './barred.js';
import { type Answer, answerWith, KEY_REUSED, type Purchase } from './purchase.js';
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
  /** Why the buyer is not eligible, if they are not. A winner's retry gets its order all the same. */
  refusal?: Refusal | undefined;
}

/** How long a purchase waits for its group's undecided claims before it is told to try again. */
const UNDECIDED_WAIT_MS = 3000;
const UNDECIDED_PAUSE_MS = 5;
const SCREENING_WAIT_MS = 1000;
const LOADING_WAIT_MS = 8000;
/** No sale has this price, so the gate cannot admit an attempt that names it. */
const NO_PRICE = -1;
const OVER_LIMIT = new Refusal('limit_reached');

/** Takes a purchase from the request through the gate to its answer. */
export class Buying {
  readonly #retries: Retries;
  readonly #batcher = new Batcher<Purchase>({
    maxBatch: MAX_ADMIT,
    run: (purchases) => this.#decide(purchases),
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
    private readonly barred: Barred,
    private readonly buyerRate: number,
    private readonly paymentRules?: PaymentRules,
  ) {
    this.#retries = new Retries(parts);
  }

  /** A refusal that holds for any buyer, from this instance's own copy of the sale. Not for requests with a key. */
  refuseLocally(sale: Sale): PurchaseRefusalCode | undefined {
    const { terms, counts } = sale;
    if (!this.parts.catalog.isFresh) return undefined;
    const now = this.parts.clock.now();
    if (hasEnded(terms, now)) return 'ended';
    // Our clock may lag the gate's, and the first instant of a sale is the one that counts.
    if (now < terms.startsAt) return now + CLOCK_LAG_MS < terms.startsAt ? 'not_started' : undefined;
    return refuseByWindow(terms, now) ?? refuseByLine(sale) ?? (availableOf(counts) === 0 ? 'sold_out' : undefined);
  }

  buy(sale: Sale, request: PurchaseRequest): Promise<Answer> {
    const { buyerId, quantity, idempotencyKey, waitMs } = request;
    const refusal = request.refusal ?? this.barred.refuse(sale, buyerId) ?? this.#refuseTotal(sale, quantity);
    if (refusal && idempotencyKey === undefined) return Promise.resolve(refusal);
    const unitAmount = refusal ? NO_PRICE : request.unitAmount;
    const id = newId(this.parts.clock.now());
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    const lane = sale.shards === 1 ? sale.uid : `${sale.uid}:${shardOf(buyerId, sale.shards)}`;
    return new Promise((answer) => {
      const purchase = {
        id,
        buyerId,
        quantity,
        key,
        unitAmount,
        sale,
        waitMs,
        askedAt: performance.now(),
        refusal,
        answer,
      };
      if (!this.#batcher.add(lane, purchase)) answer(UNAVAILABLE);
    });
  }

  /** More than the limit is refused as that. */
  #refuseTotal({ terms }: Sale, quantity: number): Refusal | undefined {
    return quantity > terms.limitPerBuyer ? undefined : this.paymentRules?.refuseTotal(terms, quantity);
  }

  /**
   * The gate does not know a group, so the ledger may yet refuse a claim that holds one of its units. A "no" that rests
   * on such claims is asked again, ahead of later purchases, until they are decided.
   */
  async #decide(purchases: [Purchase, ...Purchase[]]): Promise<void> {
    const { sale, buyerId } = purchases[0];
    const shard = shardFor(sale, buyerId);
    if (sale.terms.groupId === null) {
      await this.#admit(sale, shard, purchases, this.buyerRate);
      return;
    }
    // Only the first try spends one of the buyer's attempts.
    for (let open: Purchase[] = purchases, rate = this.buyerRate; open.length > 0; rate = 0) {
      const eligible = await this.#screen(sale, open);
      try {
        open = await this.#admit(sale, shard, eligible, rate);
      } catch (error) {
        // After a throw, the batcher fails whatever is left in `purchases`. So leave only those that are not yet
        // answered or admitted.
        purchases.splice(0, purchases.length, ...eligible);
        throw error;
      }
      if (open.length > 0) await sleep(UNDECIDED_PAUSE_MS);
    }
  }

  /** Refuses the buyers whom the ledger has at their group's limit, before they can hold a unit. Returns the others. */
  async #screen({ id }: Sale, purchases: Purchase[]): Promise<Purchase[]> {
    const { catalog, clock, ledger, monitor } = this.parts;
    const sale = catalog.get(id);
    const groupId = sale?.terms.groupId;
    // If nothing can be won, skip the read: the gate refuses them all more cheaply.
    if (!sale || !groupId || stateOf(sale, clock.now() + CLOCK_LAG_MS) !== 'open') return purchases;
    if (purchases.every(({ refusal }) => refusal)) return purchases;
    const asked = ledger.crowd.groupAllowances.ask({ groupId, buyerIds: purchases.map(({ buyerId }) => buyerId) });
    const allowances = await withDeadline(asked, SCREENING_WAIT_MS, "Reading a group's limit").catch((error) =>
      monitor.fault('groups', error),
    );
    return purchases.filter((purchase, i) => {
      if (purchase.refusal || purchase.quantity <= (allowances?.[i] ?? Infinity)) return true;
      this.#retries.refuse(purchase, OVER_LIMIT);
      return false;
    });
  }

  /** Returns the purchases that are to be asked again. */
  async #admit(sale: Sale, shard: ShardRef, purchases: Purchase[], buyerRate: number): Promise<Purchase[]> {
    const { gate, clock } = this.parts;
    if (purchases.length === 0) return [];
    const ask = () => gate.admit(shard, purchases, buyerRate, this.writer.hasRoom(shard));
    const reply = (await ask()) ?? ((await this.#wake(sale, shard)) && (await ask()));
    if (!reply) {
      const now = clock.now();
      const shut = isCurrent(sale, now) ? undefined : refuseByWindow(sale.terms, now);
      if (!shut) void this.follower.nudge(sale.id, shard);
      for (const purchase of purchases)
        this.#retries.refuse(purchase, purchase.refusal ?? (shut ? new Refusal(shut) : UNAVAILABLE));
      return [];
    }

    this.writer.accept(sale, shard, reply.taken);
    const undecided: Purchase[] = [];
    for (const [i, purchase] of purchases.entries()) {
      const admission = reply.admissions[i] as Admission;
      const lacksUnits = admission.verdict === 'sold_out' || admission.verdict === 'not_enough_stock';
      if (!lacksUnits || purchase.refusal || sale.terms.groupId === null || purchase.quantity > reply.free) {
        this.#pursue(purchase, admission, reply.head);
      } else if (performance.now() - purchase.askedAt < UNDECIDED_WAIT_MS) undecided.push(purchase);
      else this.#retries.refuse(purchase, UNAVAILABLE);
    }
    return undecided;
  }

  /** If the sale was taken out of the gate for being idle, loads it and waits a while. True if it has waited. */
  async #wake(sale: Sale, shard: ShardRef): Promise<boolean> {
    const now = this.parts.clock.now();
    const loading = isCurrent(sale, now) && !needsGate(sale, now) && this.follower.nudge(sale.id, shard);
    if (loading) await withDeadline(loading, LOADING_WAIT_MS, 'Loading a sale').catch(() => {});
    return Boolean(loading);
  }

  #pursue(purchase: Purchase, admission: Admission, head: Head): void {
    if (purchase.refusal && admission.verdict !== 'queued' && admission.verdict !== 'placed') {
      this.#retries.refuse(purchase, purchase.refusal, head);
      return;
    }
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
