import { type Money, toDecimal } from '../domain/money.js';
import { Refusal } from '../domain/refusal.js';
import type { Provider } from './provider.js';

/** The providers that are set up, in the order in which buyers are offered them. */
export class Providers {
  constructor(readonly all: Provider[]) {}

  get(name: string): Provider | undefined {
    return this.all.find((provider) => provider.name === name);
  }

  taking(amount: Money): Provider[] {
    return amount.amount === 0 ? [] : this.all.filter((provider) => !provider.objectTo(amount));
  }

  /** With no provider the shop takes the money itself, in any currency. */
  readonly refusePrice = (price: Money): Refusal | undefined =>
    this.all.length === 0 || price.amount === 0 || this.taking(price).length > 0
      ? undefined
      : this.#refuse(price, this.all);

  /** The named provider, or else the first that takes the amount. */
  choose(amount: Money, name?: string): Provider | Refusal {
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
    return wanted.find((provider) => !provider.objectTo(amount)) ?? this.#refuse(amount, wanted);
  }

  #refuse(amount: Money, providers: Provider[]): Refusal {
    const causes = providers.map((provider) => `${provider.name} ${provider.objectTo(amount)}`).join('; ');
    return new Refusal(
      'invalid_request',
      `A price of ${toDecimal(amount)} ${amount.currency} cannot be paid: ${causes}.`,
    );
  }
}
