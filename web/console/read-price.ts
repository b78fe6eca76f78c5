import { decimalsOf, fromDecimal } from '../../src/domain/money.js';

export function readPrice(label: string, text: string, currency: string) {
  const decimals = decimalsOf(currency);
  if (decimals === undefined)
    throw new Error(`The currency "${currency}" is unknown. Use an ISO 4217 code, such as CNY.`);
  const price = fromDecimal(text.trim(), currency);
  if (!price)
    throw new Error(
      `${label} must be a plain number with at most ${decimals} decimals, such as ${(99).toFixed(decimals)}.`,
    );
  return price;
}
