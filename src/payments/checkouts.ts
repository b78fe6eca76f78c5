import { setTimeout as sleep } from 'node:timers/promises';
import { refuseIncomplete } from '../domain/checkout-rules.js';
import { EndTurn, OpenPayment, TakeTurn } from '../domain/commands/checkouts.js';
import { newId } from '../domain/ids.js';
import { type Order, totalOf } from '../domain/order.js';
import { type Checkout, type Payment, type PayWish, refusePaying, reusable, SHOP } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Terms } from '../domain/sale.js';
import { holdEndOf, isWaitingToPay } from '../domain/turn.js';
import type { Engine } from '../engine/engine.js';
import type { Marks } from './marks.js';
import type { Pacer } from './pacer.js';
import type { Provider } from './provider.js';
import type { Providers } from './providers.js';
import { AT_SHOP, type ShopPacers, shopQueueOf } from './shop-checkout.js';

/** A short queue is waited out in the request that joins it. */
const FIRST_WAIT_MS = 2000;
const LOOK_AGAIN_MS = 200;

export const WAITING = new Refusal(
  'rate_limited',
  'Other buyers are ahead in the queue to pay. Ask again: the place is kept, and the hold stands still.',
  'waiting_to_pay',
);

/** The provider may be left to us. */
type Asked = Omit<PayWish, 'provider'> & Partial<PayWish>;

const isSameWish = (a: PayWish, b: PayWish) =>
  a.provider === b.provider && a.device === b.device && a.returnUrl === b.returnUrl;

/** Gives a winner a way to pay: at once if the provider has room, and otherwise through its queue. */
export class Checkouts {
  /** One request at a time for each order, however often its buyer clicks. */
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'monitor' | 'clock'>,
    private readonly providers: Providers,
    private readonly marks: Marks,
    private readonly shopPacers: ShopPacers,
  ) {}

  async open(order: Order, terms: Terms, asked: Asked): Promise<{ payment: Payment; holdEndsAt: number } | Refusal> {
    const turnId = newId(this.parts.clock.now());
    while (this.#underWay.has(order.id)) await this.#underWay.get(order.id);
    const opening = this.#open(order, terms, asked, turnId);
    const done = () => this.#underWay.delete(order.id);
    this.#underWay.set(order.id, opening.then(done, done));
    const answer = await opening;
    const payment = 'queuedWith' in answer ? await this.#waitAWhile(order, answer.queuedWith) : answer;
    if (payment instanceof Refusal) return payment;
    // A wait puts off the end of the hold.
    const hasWaited = payment !== answer || order.turn !== null;
    const latest = hasWaited ? await this.parts.ledger.crowd.order.ask(order.id) : order;
    return { payment, holdEndsAt: latest?.expiresAt ?? order.expiresAt ?? 0 };
  }

  /**
   * Asks the provider for a checkout. The caller has already waited for the rate limit. Gives `WAITING` if the
   * provider asks us to slow down.
   */
  async start(order: Order, wish: PayWish, now: number): Promise<Payment | Refusal> {
    const { commits, monitor } = this.parts;
    const { provider: name, device, returnUrl } = wish;
    const id = newId(now);
    const record = (checkout: Checkout) =>
      commits.run(
        new OpenPayment(order, {
          id,
          provider: name,
          amount: totalOf(order),
          checkout: { ...checkout, device, returnUrl },
        }),
      );
    if (name === SHOP) return record(AT_SHOP);
    const provider = this.providers.get(name) as Provider;
    const pacer = this.providers.pacerOf(provider);
    const email = order.details?.email;
    const request = {
      ...wish,
      paymentId: id,
      now,
      mark: this.marks.of(order),
      title: order.quantity === 1 ? order.title : `${order.title} × ${order.quantity}`,
      amount: totalOf(order),
      payBy: holdEndOf(order, now),
      notifyUrl: `${wish.baseUrl}/v1/payments/${name}/notify`,
      email: typeof email === 'string' ? email : undefined,
    };
    const checkout = await provider.start(request, pacer.next).catch((error: Error) => error);
    if (!(checkout instanceof Error)) return record(checkout);
    monitor.fault(name, checkout);
    switch (provider.troubleOf(checkout)) {
      case 'throttled':
        await pacer.backOff();
        return WAITING;
      case 'lasting':
        return new Refusal('cannot_be_paid', `${name} refuses this payment. Pay another way, or tell the shop.`);
      case 'silent':
        return new Refusal(
          'unavailable',
          `${name} did not open a payment. Try again, or pay another way.`,
          'provider_failed',
        );
    }
  }

  async #open(
    order: Order,
    terms: Terms,
    asked: Asked,
    turnId: string,
  ): Promise<Payment | Refusal | { queuedWith: PayWish }> {
    const { ledger, commits } = this.parts;
    const { now, payments } = await ledger.crowd.paymentsOf.ask(order.id);
    const provider =
      (order.status === 'held' ? refuseIncomplete(terms, order) : undefined) ??
      refusePaying(order, [], now) ??
      this.providers.choose(terms, totalOf(order), asked, asked.provider);
    if (provider instanceof Refusal) return provider;
    const wish = { ...asked, provider: provider === SHOP ? SHOP : provider.name };
    const { queue, pacer } = this.#paceOf(provider, terms);
    const known =
      reusable(order, payments, wish, now) ??
      refusePaying(order, payments, now) ??
      (await this.#newsOf(order, wish, queue));
    if (known) return known;

    const isQueued = isWaitingToPay(order) && order.turn?.wish.provider === wish.provider;
    if (!pacer || (!isQueued && (await pacer.nextIfSoon()))) {
      const answer = await this.start(order, wish, now);
      if (answer !== WAITING) return answer;
    }
    return (await commits.run(new TakeTurn(order, turnId, wish, queue))) ?? { queuedWith: wish };
  }

  /** With no pacer, nobody has to wait. */
  #paceOf(provider: Provider | typeof SHOP, terms: Terms): { queue?: string; pacer?: Pacer } {
    if (provider !== SHOP) return provider.startsWithoutCall ? {} : { pacer: this.providers.pacerOf(provider) };
    const queue = shopQueueOf(terms.checkoutUrl ?? '');
    return { queue, pacer: this.shopPacers.of(queue, terms) };
  }

  /** If the buyer is in the queue to pay with this wish, gives how that stands. A stored refusal is given only once. */
  async #newsOf(order: Order, wish: PayWish, queue: string | undefined): Promise<Refusal | undefined> {
    const { turn } = order;
    if (!turn || !isSameWish(turn.wish, wish) || turn.queue !== queue) return undefined;
    if (!turn.refusal) return WAITING;
    await this.parts.commits.run(new EndTurn(order, turn.id));
    return new Refusal(turn.refusal.code, turn.refusal.detail, turn.refusal.reason);
  }

  async #waitAWhile(order: Order, wish: PayWish): Promise<Payment | Refusal> {
    const { crowd } = this.parts.ledger;
    for (let waitedMs = 0; waitedMs < FIRST_WAIT_MS; waitedMs += LOOK_AGAIN_MS) {
      await sleep(LOOK_AGAIN_MS);
      const { now, payments } = await crowd.paymentsOf.ask(order.id);
      const payment = reusable(order, payments, wish, now);
      if (payment) return payment;
    }
    return WAITING;
  }
}
