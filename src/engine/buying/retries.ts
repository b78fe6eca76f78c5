import { buyerKey } from '../../domain/order.js';
import { type Refusal, UNAVAILABLE } from '../../domain/refusal.js';
import { type Head, sameHead } from '../../domain/sale.js';
import { Batcher } from '../../runtime/batcher.js';
import { withDeadline } from '../../runtime/deadline.js';
import type { Parts } from '../parts.js';
import { answerWith, type Purchase } from './purchase.js';

const READ_TIMEOUT_MS = 3000;

interface Doubt {
  purchase: Purchase;
  refusal: Refusal;
  decidedAt: Head | undefined;
}

/**
 * Makes sure that a winner's retry is never refused. The gate may have been wiped or rolled back, so its "no" to a
 * request with a key stands only if it had followed the whole journal, as read after that request arrived. For the
 * rest, the ledger is asked for the key itself. A sold-out sale that is quiet costs one single-row read a batch.
 */
export class Retries {
  readonly #batcher = new Batcher<Doubt>({
    maxBatch: 500,
    run: (doubts) => withDeadline(this.#resolve(doubts), READ_TIMEOUT_MS, 'Looking up request keys'),
    fail: (doubts, error) => {
      this.parts.monitor.fault('retries', error);
      for (const { purchase } of doubts) purchase.answer(UNAVAILABLE);
    },
  });

  constructor(private readonly parts: Pick<Parts, 'ledger' | 'monitor'>) {}

  /** Answers with the refusal, unless the purchase's key has placed an order. */
  refuse(purchase: Purchase, refusal: Refusal, decidedAt?: Head): void {
    if (purchase.key === null) purchase.answer(refusal);
    else if (!this.#batcher.add('', { purchase, refusal, decidedAt })) purchase.answer(UNAVAILABLE);
  }

  async #resolve(doubts: Doubt[]): Promise<void> {
    const { read } = this.parts.ledger;
    const saleIds = new Set(doubts.flatMap(({ purchase, decidedAt }) => (decidedAt ? purchase.sale.id : [])));
    const heads = await read.heads([...saleIds]);
    const unsure = doubts.filter(({ purchase, decidedAt }) => {
      const head = heads.get(purchase.sale.id);
      return !head || !decidedAt || !sameHead(head, decidedAt);
    });
    const orders = await read.orders.byKey(unsure.map(({ purchase }) => purchase));
    for (const { purchase, refusal } of doubts) {
      const order = orders.size > 0 ? orders.get(buyerKey(purchase.sale.id, purchase)) : undefined;
      purchase.answer(order ? answerWith(order, purchase) : refusal);
    }
  }
}
