import { decimalsOf, type Money } from '../../domain/money.js';

/** Stripe's units for each ISO 4217 minor unit, where the two differ. */
const SCALES: Record<string, { times: number; over: number }> = {
  ISK: { times: 100, over: 1 },
  UGX: { times: 100, over: 1 },
  MGA: { times: 1, over: 100 },
};
const SAME = { times: 1, over: 1 };
const NOT_TAKEN = new Set('BTN CUP ERN IQD IRR KPW LYD MRU SDG SSP SYP TMT VED VES ZWG'.split(' '));
const MAX_AMOUNT = 99_999_999;

export function toStripe({ amount, currency }: Money): number {
  const { times, over } = SCALES[currency] ?? SAME;
  return (amount * times) / over;
}

export function fromStripe(amount: number, lowerCaseCurrency: string): Money {
  const currency = lowerCaseCurrency.toUpperCase();
  const { times, over } = SCALES[currency] ?? SAME;
  return { amount: Math.floor((amount * over) / times), currency };
}

export function objectToAmount(money: Money): string | undefined {
  const { currency } = money;
  const amount = toStripe(money);
  if (NOT_TAKEN.has(currency)) return `does not take ${currency}`;
  if (!Number.isInteger(amount)) return `takes only whole ${currency}`;
  if (decimalsOf(currency) === 3 && amount % 10 !== 0)
    return `takes only amounts of ${currency} whose last decimal is 0`;
  return amount > MAX_AMOUNT ? 'takes amounts of at most 8 digits' : undefined;
}
