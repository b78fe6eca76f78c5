import { type Money, toDecimal } from '../domain/money.js';
import type { PayWish } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { PaymentRules } from '../engine/payment-rules.js';
import { Pacer } from './pacer.js';
import type { Provider } from './provider.js';

type Buyer = Pick<PayWish, 'device' | 'openid'>;

const NEEDS_BROWSER = new Refusal(
  'cannot_be_paid',
  "Inside WeChat, this needs an openid claim in the buyer's token. Without one, go on in another browser.",
  'needs_browser',
);

const shown = (money: Money) => `${toDecimal(money)} ${money.currency}`;

function causes(amount: Money, providers: Provider[]): string {
  return providers.map((provider) => `${provider.name} ${provider.objectTo(amount)}`).join('; ');
}

/** The providers that are set up, in the order in which buyers are offered them, and the pace of the calls to each. */
export class Providers implements PaymentRules {
  readonly #pacers: Map<Provider, Pacer>;

  constructor(
    private readonly parts: Pick<Engine, 'gate' | 'monitor'>,
    readonly all: Provider[],
  ) {
    this.#pacers = new Map(all.map((provider) => [provider, new Pacer(parts, provider.name, provider.rate)]));
  }

  get(name: string): Provider | undefined {
    return this.all.find((provider) => provider.name === name);
  }

  pacerOf(provider: Provider): Pacer {
    return this.#pacers.get(provider) as Pacer;
  }

  taking(amount: Money, buyer?: Buyer): Provider[] {
    if (amount.amount === 0) return [];
    return this.all.filter(
      (provider) => !provider.objectTo(amount) && (!buyer || provider.worksFor?.(buyer) !== false),
    );
  }

  refusePrice(price: Money): Refusal | undefined {
    if (this.#canTake(price)) return undefined;
    return new Refusal('invalid_request', `A price of ${shown(price)} cannot be paid: ${causes(price, this.all)}.`);
  }

  /** Only a provider on which the sale would depend is asked. One that is away is given the benefit of the doubt. */
  async askAbout(price: Money): Promise<void> {
    const [only, another] = this.taking(price);
    if (!only || another) return;
    await only.askAbout?.(price, this.pacerOf(only).next).catch((error) => this.parts.monitor.fault(only.name, error));
  }

  refuseTotal({ amount, currency }: Money, quantity: number): Refusal | undefined {
    const total = { amount: amount * quantity, currency };
    if (this.#canTake(total)) return undefined;
    return new Refusal('cannot_be_paid', `A total of ${shown(total)} cannot be paid: ${causes(total, this.all)}.`);
  }

  refuseRefund(name: string, amount: Money): Refusal | undefined {
    const objection = this.get(name)?.objectToRefund?.(amount);
    return objection
      ? new Refusal('invalid_request', `${shown(amount)} cannot be refunded: ${name} ${objection}.`)
      : undefined;
  }

  /** The named provider, or else the first that takes the amount from this buyer. */
  choose(amount: Money, buyer: Buyer, name?: string): Provider | Refusal {
    if (this.all.length === 0) {
      return new Refusal('invalid_request', 'No payment provider is set up here. The shop takes the payment itself.');
    }
    const wanted = this.all.filter((provider) => name === undefined || provider.name === name);
    if (wanted.length === 0) {
      return new Refusal(
        'invalid_request',
        `provider must be one of: ${this.all.map((other) => other.name).join(', ')}.`,
      );
    }
    const taking = wanted.filter((provider) => !provider.objectTo(amount));
    const [first] = taking;
    if (!first) return new Refusal('cannot_be_paid', `${shown(amount)} cannot be paid: ${causes(amount, wanted)}.`);
    const working = taking.find((provider) => provider.worksFor?.(buyer) !== false);
    // A link that is only signed costs nothing, and a shop may have its own way to take the buyer out of WeChat.
    return working ?? (first.startsWithoutCall ? first : NEEDS_BROWSER);
  }

  /** With no provider the shop takes the money itself, in any currency. */
  #canTake(amount: Money): boolean {
    return this.all.length === 0 || amount.amount === 0 || this.all.some((provider) => !provider.objectTo(amount));
  }
}
