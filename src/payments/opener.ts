import { EndTurn } from '../domain/commands/checkouts.js';
import type { Order } from '../domain/order.js';
import { Refusal } from '../domain/refusal.js';
import { isWaitingToPay, type Turn } from '../domain/turn.js';
import type { Engine } from '../engine/engine.js';
import { type Checkouts, WAITING } from './checkouts.js';
import type { Pacer } from './pacer.js';
import { Runner } from './runner.js';

export const OPENER_PAUSE_MS = 100;
/** A buyer who has waited should not lose their place to one dropped call. */
const TRIES = 2;
/** The most buyers that a worker leases at once. More could outlast the lease, if their sale has a low rate. */
const MAX_TAKEN = 50;

interface Waiting {
  order: Order;
  turn: Turn;
  now: number;
}

/** Opens a way to pay for each buyer in a queue, in order. The buyer finds it when they next ask. */
export class Opener extends Runner<Waiting> {
  /** As the last buyer's pace allows. */
  #batchSize = 1;

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'monitor'>,
    private readonly queue: string,
    private readonly pacerFor: (order: Order) => Pacer,
    private readonly checkouts: Checkouts,
  ) {
    super(parts, queue);
  }

  protected waitForCall({ order }: Waiting, hasMore: boolean): Promise<void> {
    const pacer = this.pacerFor(order);
    this.#batchSize = Math.min(pacer.batchSize, MAX_TAKEN);
    return pacer.nextInQueue(hasMore);
  }

  protected async take() {
    const { errands, read } = this.parts.ledger;
    const limit = this.#batchSize;
    const { items, now } = await errands.takeTurns(this.queue, limit);
    const orders = await read.orders.byClaim(items.map((row) => row.order_id));
    const waiting: Waiting[] = [];
    for (const { id, order_id: orderId } of items) {
      const order = orders.get(orderId);
      if (order?.turn?.id === id && isWaitingToPay(order)) waiting.push({ order, turn: order.turn, now });
      else void this.underWay.add(errands.dropTurn(id));
    }
    if (waiting.length === 0 && items.length === limit) this.#batchSize = MAX_TAKEN;
    return { errands: waiting, hasMore: items.length === limit };
  }

  protected async run({ order, turn, now }: Waiting): Promise<void> {
    const { ledger, commits } = this.parts;
    const start = () => this.checkouts.start(order, turn.wish, now);
    let answer = await start();
    for (let tries = 1; tries < TRIES && answer instanceof Refusal && answer.reason === 'provider_failed'; tries++) {
      await this.pacerFor(order).next();
      answer = await start();
    }
    if (answer === WAITING) return ledger.errands.putBackTurn(turn.id);
    if (answer instanceof Refusal && (await commits.run(new EndTurn(order, turn.id, answer)))?.code === 'unavailable')
      return;
    await ledger.errands.dropTurn(turn.id);
  }
}
