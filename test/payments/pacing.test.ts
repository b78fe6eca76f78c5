import { describe, expect, it, type onTestFinished } from 'vitest';
import type { Settings } from '../../src/server/settings.js';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { type Json, SOUND, tally, times, verdict } from '../support/client.js';
import { type Shop, startShop } from '../support/in-process.js';
import { PUBLIC_URL, settingsFrom } from '../support/providers/all.js';
import { StripeStandIn } from '../support/providers/stripe.js';
import { until } from '../support/wait.js';

/** Stripe with its own limit, and shops that call it at `rate`. */
async function deploy(whenOver: typeof onTestFinished, rate: number | undefined, ...each: Partial<Settings>[]) {
  const stripe = await new StripeStandIn().start();
  const payments = settingsFrom({ ...stripe.env, DOORBUSTER_STRIPE_RATE: rate?.toString() });
  const shops: Shop[] = [];
  for (const settings of each) shops.push(await startShop({ publicUrl: PUBLIC_URL, payments, ...settings }));
  whenOver(async () => {
    await Promise.all(shops.map(({ server }) => server.stop()));
    await stripe.stop();
  });
  return { stripe, shops, shop: shops[0] as Shop };
}

async function winners(shop: Shop, count: number, fields: object = {}): Promise<Json[]> {
  const saleId = await shop.createSale({ stock: count, ...fields });
  return Promise.all(times(count, (i) => shop.win(saleId, `b${i}`)));
}

describe.concurrent('pacing', () => {
  it('serves winners in the order in which they asked, and stops their holds meanwhile', async ({ onTestFinished }) => {
    const { stripe, shop } = await deploy(onTestFinished, 1, {});
    const orders = await winners(shop, 8, { holdSeconds: 5 });
    const asked: Promise<Json>[] = [];
    for (const order of orders) {
      asked.push(shop.askToPay(order));
      await until(async () => {
        const { waitingToPaySince, payments } = await shop.order(order.id);
        return waitingToPaySince || payments.length > 0;
      });
    }
    const last = orders.at(-1);
    const { status, headers, body } = await asked.at(-1);
    expect([status, headers['retry-after'], body.code]).toEqual([429, '2', 'rate_limited']);
    const way = (await shop.checkout(last)).body;
    expect(Date.now()).toBeGreaterThan(Date.parse(last.expiresAt));
    expect(await shop.order(last.id)).toMatchObject({
      status: 'held',
      expiresAt: way.expiresAt,
      waitingToPaySince: null,
    });
    expect([...stripe.trades.values()].map(({ mark }) => mark?.split('.')[1])).toEqual(orders.map(({ id }) => id));
  });

  it('opens nothing for a buyer who cancels in the queue', async ({ onTestFinished }) => {
    const { stripe, shop } = await deploy(onTestFinished, 1, {});
    const orders = await winners(shop, 7);
    const [leaver, last] = orders.splice(-2);
    const asked = orders.map((order) => shop.checkout(order));
    await until(async () => (await shop.metric('doorbuster_waiting_to_pay{provider="stripe"}')) >= 3);
    asked.push(shop.checkout(leaver));
    await until(async () => (await shop.order(leaver.id)).waitingToPaySince);
    await shop.cancel(leaver);
    const replies = await Promise.all([...asked, shop.checkout(last)]);
    expect([tally(replies), stripe.trades.size]).toEqual([{ 200: 6, '409 invalid_status': 1 }, 6]);
  });

  it('slows down when the shop uses most of the limit, and a 429 uses up no grace', async ({ onTestFinished }) => {
    const { stripe, shop } = await deploy(onTestFinished, undefined, { paymentGraceSeconds: 0 });
    stripe.limit = 5;
    const orders = await winners(shop, 12, { holdSeconds: 4 });
    const pay = async (order: Json) => stripe.pay((await shop.checkout(order)).body.url);
    await Promise.all(orders.map(pay));
    const { saleId } = orders[0];
    await until(async () => (await shop.sale(saleId)).sold === 12, 60_000);
    const journal = await shop.all(`/sales/${saleId}/journal`);
    expect(journal.filter(({ type }) => type === 'order.expired')).toEqual([]);
    expect(stripe.calls.some(({ isRefused }) => isRefused)).toBe(true);
  });

  it('tells a refusal that will last from one that will pass', async ({ onTestFinished }) => {
    const { stripe, shop } = await deploy(onTestFinished, undefined, {});
    const create = (amount: number, currency: string) =>
      shop.admin('POST', '/sales', { title: 'Tea', stock: 2, price: { amount, currency } });
    expect((await create(1, 'USD')).body.detail).toContain('stripe takes at least 0.50 USD');
    expect((await create(100, 'CNY')).body.detail).toContain('under the minimum for the account');
    expect([await create(400, 'CNY'), await create(150_000_000, 'IDR')].map(verdict)).toEqual(['201', '201']);
    expect([...stripe.trades.values()].map(({ state }) => state)).toEqual(['closed']);

    stripe.health = 'down';
    const order = await shop.win((await create(200, 'CNY')).body.id, 'ada');
    expect(verdict(await shop.checkout(order))).toBe('503 unavailable');
    stripe.health = 'up';
    expect([await shop.checkout(order), await shop.buy(order.saleId, 'bo')].map(verdict)).toEqual(
      times(2, () => '409 cannot_be_paid'),
    );
  });

  describe.skipIf(!canScaleOut)('on two instances', () => {
    const redis = useRedis();

    it('gives every winner a link, and closes every unpaid one before its unit is back', async ({ onTestFinished }) => {
      const shared = { redis: redis().url, database: await anyDatabase() };
      const { stripe, shops, shop } = await deploy(onTestFinished, undefined, shared, shared);
      const orders = await winners(shop, 90, { holdSeconds: 5 });
      const { saleId } = orders[0];
      async function askAndPay(order: Json, i: number) {
        const reply = await (shops[i % 2] as Shop).checkout(order);
        if (i % 9 === 0) stripe.pay(reply.body.url);
        return reply;
      }
      expect(tally(await Promise.all(orders.map(askAndPay)))).toEqual({ 200: 90 });
      await until(async () => {
        const { held } = await shop.sale(saleId);
        expect([...stripe.trades.values()].filter(({ state }) => state === 'open').length).toBeLessThanOrEqual(held);
        return held === 0;
      }, 60_000);
      expect([(await shop.sale(saleId)).sold, await shop.audit(saleId)]).toEqual([10, SOUND]);
      expect(stripe.calls.filter(({ isRefused }) => isRefused).length).toBeLessThan(10);
    });
  });
});
