import { beforeAll, expect, it } from 'vitest';
import { onEachDatabase } from '../support/backends.js';
import { CNY, type Json, times, verdict } from '../support/client.js';
import { useShop } from '../support/in-process.js';
import { paidOrder } from '../support/paying.js';
import { PUBLIC_URL, settingsFrom, useStandIns } from '../support/providers/all.js';
import { sleep, until } from '../support/wait.js';

const { stripe } = useStandIns();
const USD = { amount: 1500, currency: 'USD' };

onEachDatabase((newAddress) => {
  const shop = useShop(async () => {
    const address = await newAddress();
    const database = 'url' in address ? address.url : undefined;
    return { payments: settingsFrom(stripe.env), publicUrl: PUBLIC_URL, database };
  });
  let noon: string;
  let orders: Record<'early' | 'part' | 'disputed' | 'unpaid', Json>;
  const confirm = ({ id }: Json, reference: string) => shop().admin('POST', `/orders/${id}/confirm`, { reference });
  const idsIn = async (path: string) => (await shop().all(path, 2)).map(({ id, orderId = id }) => orderId);
  const totals = async (query = '') => (await shop().admin('GET', `/totals${query}`)).body.items;

  beforeAll(async () => {
    await shop().admin('POST', '/groups', { id: 'shoe', title: 'Shoe', limitPerBuyer: 3 });
    await shop().createSale({ id: 'small', groupId: 'shoe', limitPerBuyer: 3 });
    await shop().createSale({ id: 'hat', price: USD });
    const early = await shop().win('small', 'eve');
    await sleep(20);
    noon = new Date().toISOString();
    await sleep(20);
    await confirm(early, '=till 1');
    const { order: part } = await paidOrder(shop(), stripe, 'small', 3);
    const { order: disputed, trade } = await paidOrder(shop(), stripe, 'hat');
    await shop().notify('stripe', stripe.disputeNotice(trade, 'lost'));
    await shop().refund(part, { quantity: 1 });
    await until(async () => (await shop().order(part.id)).refunds[0].status === 'done');
    await shop().refund(early, { amount: CNY(400) });
    orders = { early, part, disputed, unpaid: await shop().win('hat', 'bo') };
    await shop().checkout(orders.unpaid);
  });

  it('lists over all sales by time, group and reference', async () => {
    const { early, part, disputed, unpaid } = orders;
    const lists = {
      '/orders': [early, part, disputed, unpaid],
      [`/orders?to=${noon}`]: [early],
      [`/orders?from=${noon}&groupId=shoe`]: [part],
      '/orders?status=held': [unpaid],
      '/orders?reference=%3Dtill%201%20': [early],
      [`/payments?from=${noon}&status=applied`]: [early, part, disputed],
      [`/payments?to=${noon}`]: [],
      '/payments?groupId=shoe&provider=stripe': [part],
      '/payments?reference=%3Dtill%201': [early],
      '/refunds?groupId=shoe': [part, early],
      '/refunds?status=due&status=failed': [early],
      '/refunds?reference=%3Dtill%201': [early],
      '/refunds?saleId=hat': [],
      '/payments?provider=shop': [early],
      [`/payments?from=${noon}&provider=stripe`]: [part, disputed, unpaid],
      '/refunds?provider=stripe': [part],
      '/refunds?source=doorbuster': [part, early],
      '/refunds?source=provider': [],
    };
    for (const [path, expected] of Object.entries(lists))
      expect(await idsIn(path), path).toEqual(expected.map(({ id }) => id));
    expect(verdict(await shop().admin('GET', '/payments?from=2027-01-01'))).toBe('400 invalid_request');
  });

  it('adds up the money by currency and provider', async () => {
    const none = { refunds: 0, refunded: 0, owed: 0, lostInDisputes: 0, payments: 1 };
    const all = [
      { ...none, currency: 'CNY', provider: 'shop', paid: 9900, refunds: 1, owed: 400, net: 9500 },
      { ...none, currency: 'CNY', provider: 'stripe', paid: 29_700, refunds: 1, refunded: 9900, net: 19_800 },
      { ...none, currency: 'USD', provider: 'stripe', paid: 1500, lostInDisputes: 1500, net: 0 },
    ];
    expect([await totals(), await totals(`?from=${noon}&groupId=shoe`), await totals(`?to=${noon}`)]).toEqual([
      all,
      all.slice(0, 2),
      [],
    ]);
  });

  it('exports what it lists, also by a link that is good for nothing else', async () => {
    for (const kind of ['orders', 'payments', 'refunds']) {
      const { path } = (await shop().admin('POST', '/export-link', { kind, filter: { groupId: 'shoe' } })).body;
      const { body } = await shop().get(path);
      expect(body).toBe((await shop().admin('GET', `/${kind}.csv?groupId=shoe`)).body);
      expect(body.trim().split('\r\n')).toHaveLength(3);
      expect(body).not.toMatch(/,"?=till/);
      expect(verdict(await shop().get(path.replace('groupId=shoe&', '')))).toBe('401 unauthorized');
    }
  });

  it('pages through rows of one instant without a gap or a repeat', async () => {
    const saleId = await shop().createSale({ stock: 60 });
    const many = await Promise.all(times(60, (i) => shop().win(saleId, `b${i}`)));
    await Promise.all(many.map((order) => confirm(order, order.id)));
    await Promise.all(many.map((order) => shop().refund(order)));
    for (const kind of ['orders', 'payments', 'refunds']) {
      expect((await idsIn(`/${kind}?saleId=${saleId}&from=${noon}`)).sort()).toEqual(many.map(({ id }) => id).sort());
    }
  });
});
