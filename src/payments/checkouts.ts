import { OpenPayment } from '../domain/commands/payments.js';
import { newId } from '../domain/ids.js';
import { type Order, totalOf } from '../domain/order.js';
import { type Device, type Payment, refusePaying, reusable } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Marks } from './marks.js';
import type { Provider } from './provider.js';
import type { Providers } from './providers.js';

export interface Wish {
  provider?: string | undefined;
  device: Device;
  buyerIp: string;
  baseUrl: string;
  returnUrl: string;
}

/** Gives a winner a way to pay. */
export class Checkouts {
  /** One call to a provider at a time for each order, however often its buyer clicks. */
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'monitor'>,
    private readonly providers: Providers,
    private readonly marks: Marks,
  ) {}

  async open(order: Order, wish: Wish): Promise<Payment | Refusal> {
    while (this.#underWay.has(order.id)) await this.#underWay.get(order.id);
    const opening = this.#open(order, wish);
    const done = () => this.#underWay.delete(order.id);
    this.#underWay.set(order.id, opening.then(done, done));
    return opening;
  }

  async #open(order: Order, wish: Wish): Promise<Payment | Refusal> {
    const { now, payments } = await this.parts.ledger.crowd.paymentsOf.ask(order.id);
    const refusal = refusePaying(order, [], now);
    const provider = refusal ?? this.providers.choose(totalOf(order), wish.provider);
    if (provider instanceof Refusal) return provider;
    return (
      reusable(payments, { ...wish, provider: provider.name }, now) ??
      refusePaying(order, payments, now) ??
      this.#start(order, provider, wish, now)
    );
  }

  async #start(order: Order, provider: Provider, wish: Wish, now: number): Promise<Payment | Refusal> {
    const { commits, monitor } = this.parts;
    const { device, buyerIp, baseUrl, returnUrl } = wish;
    const id = newId(now);
    const checkout = await provider
      .start({
        paymentId: id,
        now,
        device,
        buyerIp,
        baseUrl,
        returnUrl,
        mark: this.marks.of(order),
        title: order.quantity === 1 ? order.title : `${order.title} × ${order.quantity}`,
        amount: totalOf(order),
        payBy: order.expiresAt ?? now,
        notifyUrl: `${baseUrl}/v1/payments/${provider.name}/notify`,
      })
      .catch((error) => monitor.fault(provider.name, error));
    if (!checkout) {
      const detail = `${provider.name} did not open a payment. Try again, or pay another way.`;
      return new Refusal('unavailable', detail, 'provider_failed');
    }
    return commits.run(
      new OpenPayment(order, { id, provider: provider.name, checkout: { ...checkout, device, returnUrl } }),
    );
  }
}
