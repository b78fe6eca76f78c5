import { digestKey, newId } from '../../src/domain/ids.js';
import type { Claim } from '../../src/domain/order.js';
import { Refusal } from '../../src/domain/refusal.js';
import { type NewSale, type Terms, termsWithDefaults } from '../../src/domain/sale.js';
import { CNY } from './client.js';

export function newSale(stock: number, terms: Partial<Terms> = {}): NewSale {
  const id = newId(Date.now()).toLowerCase();
  return { id, stock, shards: 1, terms: termsWithDefaults({ title: 'Air Runner', price: CNY(9900), ...terms }, 0) };
}

export function claimOf(buyerId: string, quantity = 1, key?: string): Claim {
  return { id: newId(Date.now()), buyerId, quantity, key: key === undefined ? null : digestKey(key), unitAmount: 9900 };
}

/** The value, where a refusal would be a failure of the test. */
export async function granted<Value>(answer: Promise<Value | Refusal>): Promise<Value> {
  const value = await answer;
  if (value instanceof Refusal) throw new Error(`Refused: ${value.code} ${value.detail}`);
  return value;
}

/** Ids that differ only in ways that a database, a script or an encoding might overlook. */
export const AWKWARD_BUYERS = [
  'ada',
  'Ada',
  'ada ',
  ' ada',
  'adá',
  'ada\u0301',
  'ada\n',
  'ada%20',
  'ada!',
  "o'brien\\'); drop table doorbuster_orders; --",
  '"{a,b}"',
  'NULL',
  '?',
  '-',
  '张伟',
  '😀',
  '😁',
  '9007199254740993',
  '9007199254740992',
  '名'.repeat(85),
];
