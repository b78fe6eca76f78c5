import { expect } from 'vitest';
import type { Client, Json } from './client.js';
import type { StandIn } from './providers/stand-in.js';

export const IN_WECHAT = 'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Mobile/15E148 MicroMessenger/8.0.50';

export async function wayToPay(shop: Client, order: Json, { name }: StandIn): Promise<string> {
  const reply = await shop.checkout(order, { provider: name });
  expect(reply.body).toMatchObject({ provider: name, amount: order.total });
  return reply.body.url;
}

/** Waits until the order and its payments read like this, as "confirmed: applied, refunded too_late". */
export async function reaches(shop: Client, { id }: Json, expected: string): Promise<void> {
  const summary = async () => {
    const { status, payments } = await shop.order(id);
    return `${status}: ${payments.map((payment: Json) => `${payment.status} ${payment.reason ?? ''}`.trim()).join(', ')}`;
  };
  await expect.poll(summary, { timeout: 60_000 }).toBe(expected);
}

/** A buyer wins and pays, and the notice comes. */
export async function paidOrder(shop: Client, standIn: StandIn, saleId: string, quantity = 1, buyerId = 'ada') {
  const order = await shop.win(saleId, buyerId, { quantity });
  const trade = standIn.pay(await wayToPay(shop, order, standIn));
  await shop.notify(standIn.name, standIn.notice(trade));
  return { order, trade };
}

/** Waits until the order's refunds read like this, as "9900 x1 done doorbuster". */
export async function refundsReach(shop: Client, { id }: Json, ...expected: string[]): Promise<Json[]> {
  const read = async () => (await shop.order(id)).refunds;
  const summary = ({ amount, quantity, status, source }: Json) => `${amount.amount} x${quantity} ${status} ${source}`;
  await expect.poll(async () => (await read()).map(summary), { timeout: 60_000 }).toEqual(expected);
  return read();
}
