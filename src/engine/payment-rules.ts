import type { Money } from '../domain/money.js';
import type { Refusal } from '../domain/refusal.js';

/** What the payment providers cannot do, so that no buyer wins an order that cannot be paid. */
export interface PaymentRules {
  refusePrice(price: Money): Refusal | undefined;
  /** Finds out, for `refusePrice`, what only a provider's server can tell. */
  askAbout(price: Money): Promise<void>;
  refuseTotal(price: Money, quantity: number): Refusal | undefined;
  refuseRefund(provider: string, amount: Money): Refusal | undefined;
}
