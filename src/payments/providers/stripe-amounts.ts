import { decimalsOf, type Money, toDecimal } from '../../domain/money.js';

/** Stripe's units for each ISO 4217 minor unit, where the two differ. */
const SCALES: Record<string, { times: number; over: number }> = {
  ISK: { times: 100, over: 1 },
  UGX: { times: 100, over: 1 },
  MGA: { times: 1, over: 100 },
};
const SAME = { times: 1, over: 1 };
const NOT_TAKEN = new Set('BTN CUP ERN IQD IRR KPW LYD MRU SDG SSP SYP TMT VED VES ZWG'.split(' '));
/** Cards take 12 digits. Other methods take 8, but for these. */
const DIGITS: Record<string, number> = { IDR: 12, COP: 10, INR: 9 };

const each = (currencies: string, amount: number) =>
  currencies.split(' ').map((currency) => [currency, amount] as const);

/** The published minimum for an account that is paid out in the currency. Any other converts, at the day's rate. */
const LEAST = new Map([
  ...each('GBP', 30),
  ...each('AUD BRL CAD CHF EUR INR JPY NZD SGD USD', 50),
  ...each('AED MYR PLN RON', 200),
  ...each('DKK', 250),
  ...each('NOK SEK', 300),
  ...each('HKD', 400),
  ...each('MXN THB', 1000),
  ...each('CZK', 1500),
  ...each('HUF', 17_500),
]);

/** Worth well over any account's minimum, which is around half a US dollar. */
const SURELY_ENOUGH = new Map([
  ...each('AUD CAD CHF EUR GBP NZD SGD USD', 200),
  ...each('JPY', 300),
  ...each('AED BRL CNY DKK HKD MYR NOK PLN RON SEK', 1500),
]);
const SURELY_ENOUGH_WHOLE_UNITS = 100_000;

export function toStripe({ amount, currency }: Money): number {
  const { times, over } = SCALES[currency] ?? SAME;
  return (amount * times) / over;
}

export function fromStripe(amount: number, lowerCaseCurrency: string): Money {
  const currency = lowerCaseCurrency.toUpperCase();
  const { times, over } = SCALES[currency] ?? SAME;
  return { amount: Math.floor((amount * over) / times), currency };
}

/** For payments and refunds alike. */
export function objectToFraction(money: Money): string | undefined {
  const { currency } = money;
  const amount = toStripe(money);
  if (!Number.isInteger(amount)) return `takes only whole ${currency}`;
  const isTooFine = decimalsOf(currency) === 3 && amount % 10 !== 0;
  return isTooFine ? `takes only amounts of ${currency} whose last decimal is 0` : undefined;
}

export function objectToAmount(money: Money, takesCards: boolean): string | undefined {
  const { amount, currency } = money;
  const least = LEAST.get(currency) ?? 0;
  const digits = takesCards ? 12 : (DIGITS[currency] ?? 8);
  if (NOT_TAKEN.has(currency)) return `does not take ${currency}`;
  if (amount < least) return `takes at least ${toDecimal({ amount: least, currency })} ${currency}`;
  return toStripe(money) >= 10 ** digits ? `takes amounts of at most ${digits} digits` : objectToFraction(money);
}

export function isSurelyEnough({ amount, currency }: Money): boolean {
  return amount >= (SURELY_ENOUGH.get(currency) ?? SURELY_ENOUGH_WHOLE_UNITS * 10 ** (decimalsOf(currency) ?? 0));
}
