import type { Attempt, Claim } from '../domain/order.js';

/** Leaves no space, comma, colon, line break or byte outside ASCII for Lua to trip over. */
export const encodeBuyer = encodeURIComponent;

function lineOf(buyer: string, { key, id, quantity }: Attempt): string {
  return `${buyer} ${key ?? '-'} ${id} ${quantity}\n`;
}

export function encodeClaims(claims: Claim[]): string {
  return claims.map((claim) => lineOf(encodeBuyer(claim.buyerId), claim)).join('');
}

/** The first two arguments of lua/admit.lua. */
export function encodeAttempts(attempts: Attempt[]): [columns: string, lines: string] {
  const buyers = attempts.map(({ buyerId }) => encodeBuyer(buyerId));
  const columns = [
    buyers,
    attempts.map(({ key }, i) => key !== null && `${buyers[i]} ${key}`),
    attempts.map(({ quantity }) => quantity),
    attempts.map(({ unitAmount }) => unitAmount ?? false),
  ];
  return [JSON.stringify(columns), attempts.map((attempt, i) => lineOf(buyers[i] as string, attempt)).join('')];
}

export function decodeClaims(price: string, text: string): Claim[] {
  const unitAmount = Number(price);
  return text
    .slice(0, -1)
    .split('\n')
    .map((line) => {
      const [buyer, key, id, quantity] = line.split(' ') as [string, string, string, string];
      return {
        id,
        buyerId: decodeURIComponent(buyer),
        quantity: Number(quantity),
        key: key === '-' ? null : key,
        unitAmount,
      };
    });
}
