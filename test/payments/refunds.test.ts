import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { onEachDatabase } from '../support/backends.js';
import { CNY, type Json, SOUND, tally, times, verdict } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { useShop } from '../support/in-process.js';
import { paidOrder, reaches, refundsReach, wayToPay } from '../support/paying.js';
import { envOf, PUBLIC_URL, settingsFrom, useStandIns } from '../support/providers/all.js';
import type { StandIn, Trade, TradeRefund } from '../support/providers/stand-in.js';
import { until } from '../support/wait.js';

const standIns = useStandIns();
const { wechat, stripe } = standIns;
const withProviders = () => ({ payments: settingsFrom(envOf(standIns.all)), publicUrl: PUBLIC_URL });
const data = tempFolder();
const shop = useShop(() => ({ ...withProviders(), data }));

const paid = async (standIn: StandIn, quantity = 1) =>
  paidOrder(shop(), standIn, await shop().createSale({ limitPerBuyer: 3 }), quantity);
const tellOf = (standIn: StandIn, trade: Trade, id: string) =>
  shop().notify(standIn.name, standIn.refundNotice(trade, id));
const onDisk = (statement: string) => new Database(join(data, 'doorbuster.db')).exec(statement).close();
const askAgain = () => onDisk('update doorbuster_refunds set check_at = 0 where check_at is not null');

async function eventsOf({ saleId }: Json, pattern: RegExp): Promise<string[]> {
  return (await shop().all(`/sales/${saleId}/journal`)).map(({ type }) => type).filter((type) => pattern.test(type));
}

describe.each(standIns.all)('with $name', (standIn) => {
  it('refunds a unit, then money, then the rest, and never more than was paid', async () => {
    const { order, trade } = await paid(standIn, 3);
    const replies = await Promise.all(times(3, () => shop().refund(order, { quantity: 1 }, 'one')));
    expect([tally(replies), await shop().sale(order.saleId)]).toMatchObject([{ 200: 3 }, { sold: 2, available: 8 }]);
    expect((await shop().refund(order, { amount: CNY(500) })).body).toMatchObject({
      status: 'confirmed',
      refundedQuantity: 1,
    });
    const tooMuch = [{ quantity: 3 }, { amount: CNY(19_301) }, { amount: { amount: 1, currency: 'USD' } }];
    expect((await Promise.all(tooMuch.map((wish) => shop().refund(order, wish)))).map(verdict)).toEqual([
      '409 invalid_status',
      '409 invalid_status',
      '400 invalid_request',
    ]);
    expect((await shop().refund(order, { quantity: 2 }, 'one')).body.code).toBe('idempotency_key_reused');
    const made = await refundsReach(shop(), order, '9900 x1 done doorbuster', '500 x0 done doorbuster');
    for (const { id } of made) await tellOf(standIn, trade, id);
    expect([standIn.kept([trade]), await shop().audit(order.saleId)]).toEqual([19_300, SOUND]);
    expect([await shop().buy(order.saleId, 'ada'), await shop().buy(order.saleId, 'ada')].map(verdict)).toEqual([
      '201',
      '409 limit_reached',
    ]);

    await Promise.all(times(3, () => shop().refund(order)));
    await reaches(shop(), order, 'refunded: refunded order_refunded');
    await refundsReach(shop(), order, '9900 x1 done doorbuster', '500 x0 done doorbuster', '19300 x2 done doorbuster');
    expect([standIn.kept([trade]), await shop().audit(order.saleId)]).toEqual([0, SOUND]);
  });

  it('shows refunds that were made at the provider, once each, and the last ends the order', async () => {
    const { order, trade } = await paid(standIn, 2);
    const part = standIn.refundOutside(trade, 800);
    for (const _ of [1, 2]) await tellOf(standIn, trade, part);
    await refundsReach(shop(), order, '800 x0 done provider');
    await reaches(shop(), order, 'confirmed: applied');
    await tellOf(standIn, trade, standIn.refundOutside(trade, 19_000));
    await refundsReach(shop(), order, '800 x0 done provider', '19000 x2 done provider');
    expect(await eventsOf(order, /refund/)).toEqual([
      'refund.done',
      'order.refunded',
      'refund.done',
      'payment.refunded',
    ]);
    expect([await shop().sale(order.saleId), await shop().audit(order.saleId)]).toMatchObject([{ sold: 0 }, SOUND]);
  });

  it("takes a refund's notice that overtakes the payment's", async () => {
    const order = await shop().win(await shop().createSale(), 'ada');
    const trade = standIn.pay(await wayToPay(shop(), order, standIn));
    const late = standIn.notice(trade);
    await tellOf(standIn, trade, standIn.refundOutside(trade, 9900));
    await shop().notify(standIn.name, late);
    await reaches(shop(), order, 'refunded: refunded order_refunded');
  });

  it('counts a refund once that an operator records after its notice, and gives it the units', async () => {
    const { order, trade } = await paid(standIn, 2);
    await tellOf(standIn, trade, standIn.refundOutside(trade, 9900));
    for (const _ of [1, 2]) await shop().refund(order, { quantity: 1, source: 'provider' }, 'one');
    expect((await shop().refund(order, {}, 'one')).body.code).toBe('idempotency_key_reused');
    await shop().refund(order);
    await refundsReach(shop(), order, '9900 x1 done provider', '9900 x1 done doorbuster');
    expect([standIn.kept([trade]), await shop().audit(order.saleId)]).toEqual([0, SOUND]);
  });

  it('pays the rest once an operator records a refund of which no notice came', async () => {
    const { order, trade } = await paid(standIn);
    standIn.refunds = 'refused';
    await shop().refund(order);
    await until(async () => (await shop().order(order.id)).refunds[0].error);
    expect(verdict(await shop().admin('POST', `/refunds/${trade.id}/done`))).toBe('409 invalid_status');
    standIn.refundOutside(trade, 500);
    await shop().refund(order, { amount: CNY(500), source: 'provider' });
    standIn.finishRefunds();
    askAgain();
    await refundsReach(shop(), order, '9400 x1 done doorbuster', '500 x0 done provider');
    const madeThere = (await shop().all('/refunds?source=provider')).filter(({ orderId }) => orderId === order.id);
    expect(madeThere).toMatchObject([{ amount: CNY(500) }]);
    expect([standIn.kept([trade]), await shop().audit(order.saleId)]).toEqual([0, SOUND]);
  });

  it('counts a refund once that an operator recorded before its notice came', async () => {
    const { order, trade } = await paid(standIn, 2);
    const id = standIn.refundOutside(trade, 9900);
    await shop().refund(order, { quantity: 1, source: 'provider' });
    await tellOf(standIn, trade, id);
    await refundsReach(shop(), order, '9900 x1 done provider');
    expect(standIn.kept([trade])).toBe(9900);
  });
});

it("owes again a refund that Stripe's bank sends back, and sends it anew only when told to", async () => {
  const { order, trade } = await paid(stripe);
  await shop().refund(order);
  const [{ id }] = await refundsReach(shop(), order, '9900 x1 done doorbuster');
  trade.refunds.set(id, { amount: 9900, state: 'bounced' });
  await tellOf(stripe, trade, id);
  expect(await refundsReach(shop(), order, '9900 x1 failed doorbuster')).toMatchObject([{ canRetry: true }]);
  expect(await shop().metric('doorbuster_refunds{provider="stripe",kind="stuck"}')).toBe(1);
  expect((await shop().audit(order.saleId)).problems).toEqual([expect.stringContaining('Send it again')]);
  await Promise.all(times(2, () => shop().admin('POST', `/refunds/${id}/retry`)));
  await refundsReach(shop(), order, '9900 x1 done doorbuster');
  await tellOf(stripe, trade, id);
  await reaches(shop(), order, 'refunded: refunded order_refunded');
  expect([stripe.kept([trade]), trade.refunds.size]).toEqual([0, 2]);
});

describe('a refund that WeChat Pay has accepted', () => {
  async function accepted() {
    const { order, trade } = await paid(wechat);
    wechat.refunds = 'slow';
    await shop().refund(order);
    await until(async () => (await shop().order(order.id)).refunds[0].reference);
    return { order, trade, refund: trade.refunds.get(trade.id) as TradeRefund };
  }

  it('is not stuck after three days, and nobody is advised to pay it by hand', async () => {
    const { order } = await accepted();
    onDisk(`update doorbuster_refunds set created_at = created_at - 259200000, stuck_at = stuck_at - 259200000`);
    expect(await shop().audit(order.saleId)).toEqual(SOUND);
    expect((await shop().order(order.id)).refunds[0].advice).toContain('Do not pay it back another way');
  });

  it('is sent again under a new number if it is CLOSED', async () => {
    const { order, trade, refund } = await accepted();
    [refund.state, wechat.refunds] = ['closed', 'done'];
    askAgain();
    await refundsReach(shop(), order, '9900 x1 done doorbuster');
    expect([[...trade.refunds.keys()], wechat.kept([trade])]).toEqual([[trade.id, `${trade.id}_1`], 0]);
  });

  it('is left to the merchant platform if it is ABNORMAL, and followed to its end', async () => {
    const { order, trade, refund } = await accepted();
    refund.state = 'bounced';
    await tellOf(wechat, trade, trade.id);
    const [{ id }] = await refundsReach(shop(), order, '9900 x1 failed doorbuster');
    expect(verdict(await shop().admin('POST', `/refunds/${id}/retry`))).toBe('409 invalid_status');
    refund.state = 'done';
    askAgain();
    await refundsReach(shop(), order, '9900 x1 done doorbuster');
  });
});

it('shows a dispute, whatever the order of its notices, and pays nothing twice', async () => {
  const { order, trade } = await paid(stripe);
  const tell = (status: 'needs_response' | 'lost') => shop().notify('stripe', stripe.disputeNotice(trade, status));
  await tell('needs_response');
  expect((await shop().refund(order)).body.detail).toContain('disputed');
  for (const status of ['lost', 'needs_response', 'lost'] as const) await tell(status);
  expect(await eventsOf(order, /dispute/)).toEqual(['payment.disputed', 'payment.disputed']);
  expect(await shop().all('/payments?disputed=true')).toMatchObject([
    { orderId: order.id, dispute: { status: 'lost' } },
  ]);
  await shop().refund(order);
  await refundsReach(shop(), order, '0 x1 done doorbuster');
  expect([trade.refunds.size, await shop().audit(order.saleId)]).toEqual([0, SOUND]);
});

it('ends an order whose whole payment is recorded as refunded at the provider', async () => {
  const { order } = await paid(wechat);
  await shop().refund(order, { amount: CNY(9900), source: 'provider' });
  await reaches(shop(), order, 'refunded: refunded order_refunded');
});

it('holds what is owed while a dispute is open, and owes it no more once that is lost', async () => {
  const { order, trade } = await paid(stripe);
  await shop().refund(order);
  await refundsReach(shop(), order, '9900 x1 done doorbuster');
  trade.refunds.set(trade.id, { amount: 9900, state: 'bounced' });
  await tellOf(stripe, trade, trade.id);
  await shop().notify('stripe', stripe.disputeNotice(trade, 'needs_response'));
  await until(async () => /disputed.*Do not pay/.test((await shop().order(order.id)).refunds[0].advice));
  await shop().notify('stripe', stripe.disputeNotice(trade, 'lost'));
  await refundsReach(shop(), order, '9900 x1 done doorbuster');
  const totals = (await shop().admin('GET', `/totals?saleId=${order.saleId}`)).body.items;
  expect([trade.refunds.size, totals, await shop().audit(order.saleId)]).toMatchObject([
    1,
    [{ owed: 0, net: 0 }],
    SOUND,
  ]);
});

it("has the audit report a reference that turns out to be another order's", async () => {
  const saleId = await shop().createSale();
  const [ada, bo] = [await shop().win(saleId, 'ada'), await shop().win(saleId, 'bo')];
  const trade = stripe.pay(await wayToPay(shop(), ada, stripe));
  await shop().admin('POST', `/orders/${bo.id}/confirm`, { reference: trade.reference });
  await shop().notify('stripe', stripe.notice(trade));
  await reaches(shop(), ada, 'confirmed: applied');
  expect((await shop().audit(saleId)).problems).toEqual([
    expect.stringContaining(`Order ${bo.id} was confirmed by hand`),
  ]);
  await shop().refund(bo, { source: 'provider' });
  expect(await shop().audit(saleId)).toEqual(SOUND);
});

it('counts under the provider a refund of money that was entered by hand', async () => {
  const order = await shop().win(await shop().createSale(), 'ada');
  const trade = stripe.pay(await wayToPay(shop(), order, stripe));
  stripe.health = 'down';
  await shop().cancel(order);
  await shop().admin('POST', `/orders/${order.id}/confirm`, { reference: trade.reference });
  await shop().notify('stripe', stripe.notice(trade));
  expect((await shop().admin('GET', `/totals?saleId=${order.saleId}`)).body.items).toMatchObject([
    { provider: 'stripe', paid: 9900, owed: 9900, net: 0 },
  ]);
});

onEachDatabase((newAddress) => {
  const shop = useShop(async () => {
    const address = await newAddress();
    return { ...withProviders(), database: 'url' in address ? address.url : undefined };
  });
  const confirm = ({ id }: Json, reference: string, provider?: string) =>
    shop().admin('POST', `/orders/${id}/confirm`, { reference, provider });

  it("refunds parts of the shop's own money, which the shop pays back", async () => {
    const order = await shop().win(await shop().createSale({ limitPerBuyer: 3 }), 'ada', { quantity: 3 });
    await confirm(order, 'own');
    await shop().refund(order, { quantity: 1, amount: CNY(9000), restock: false });
    const replies = await Promise.all(times(4, () => shop().refund(order, { amount: CNY(10_000) })));
    expect(tally(replies)).toEqual({ 200: 2, '409 invalid_status': 2 });
    const [first] = (await shop().order(order.id)).refunds;
    await shop().admin('POST', `/refunds/${first.id}/done`);
    await refundsReach(shop(), order, '9000 x1 done doorbuster', ...times(2, () => '10000 x0 due doorbuster'));
    const own = await shop().as('ada', 'GET', `/v1/sales/${order.saleId}/orders/${order.id}`);
    expect([own.body.refunds[0], await shop().sale(order.saleId), await shop().audit(order.saleId)]).toEqual([
      { id: first.id, amount: CNY(9000), quantity: 1, status: 'done', reason: 'order_refunded', source: 'doorbuster' },
      expect.objectContaining({ stock: 9, sold: 2 }),
      SOUND,
    ]);
  });

  it.each([
    ['its payment', (trade: Trade) => ` ${trade.reference}\u200b `, undefined],
    ['its payment and provider', (trade: Trade) => trade.reference, 'stripe'],
    ['its session', (trade: Trade) => `cs_test_${trade.id}`, undefined],
  ])('counts money once that an operator entered by %s before the notice came', async (_, nameOf, provider) => {
    const order = await shop().win(await shop().createSale(), 'ada');
    const trade = stripe.pay(await wayToPay(shop(), order, stripe));
    await confirm(order, nameOf(trade), provider);
    await shop().notify('stripe', stripe.notice(trade));
    await confirm(order, nameOf(trade), provider);
    await reaches(shop(), order, 'confirmed: closed, applied');
    expect(stripe.kept([trade])).toBe(9900);
    await shop().refund(order);
    await until(() => stripe.kept([trade]) === 0);
  });

  it('lets no reference confirm two orders, however it was pasted', async () => {
    const saleId = await shop().createSale();
    const { trade } = await paidOrder(shop(), stripe, saleId);
    const [first, second] = [await shop().win(saleId, 'bo'), await shop().win(saleId, 'cy')];
    await confirm(first, 'till-7');
    for (const reference of ['till-7 ', '\u00a0till-7\n', trade.reference]) {
      expect(verdict(await confirm(second, reference))).toBe('409 already_exists');
    }
    expect(verdict(await confirm(second, ' '))).toBe('400 invalid_request');
  });
});
