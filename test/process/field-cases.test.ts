import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { inAnHour, SOUND, signToken, tally, times, verdict } from '../support/client.js';
import { type Instance, startInstance } from '../support/instance.js';
import { until } from '../support/wait.js';

// Faults that other shops have had. Those of a dying process and of repeated clicks are in rush.test.ts.
describe.skipIf(!canScaleOut)('two instances in different time zones', () => {
  const redis = useRedis();
  let one: Instance;
  let two: Instance;

  beforeAll(async () => {
    const args = ['--redis', redis().url, '--database', await anyDatabase(), '--buyer-rate', '0'];
    [one, two] = await Promise.all([
      startInstance(args, { TZ: 'Pacific/Auckland' }),
      startInstance(args, { TZ: 'UTC' }),
    ]);
  });
  afterAll(() => Promise.all([one.daemon.stop(), two.daemon.stop()]));

  it('sells on one instance the moment the other has made the sale', async () => {
    for (let i = 0; i < 5; i++) expect(verdict(await two.buy(await one.createSale(), 'ada'))).toBe('201');
  });

  it('returns all 3 units of an expired order, and stops saying sold out on every instance', async () => {
    const saleId = await one.createSale({ stock: 3, limitPerBuyer: 3, holdSeconds: 1 });
    const order = await one.win(saleId, 'ada', { quantity: 3 });
    await one.admin('PATCH', `/sales/${saleId}`, { holdSeconds: 900 });
    await until(async () => (await one.order(order.id)).status === 'expired');
    for (const instance of [one, two])
      await until(async () => (await instance.get(`/v1/sales/${saleId}`)).body.available === 3);
    await two.win(saleId, 'ada', { quantity: 2 });
    await one.win(saleId, 'bo');

    const expiries = (await one.all(`/sales/${saleId}/journal`)).filter(({ type }) => type === 'order.expired');
    expect(expiries).toHaveLength(1);
    expect(expiries[0].at >= order.expiresAt).toBe(true);
    expect(await two.audit(saleId)).toEqual(SOUND);
  });

  it('undoes no sale when an operator saves the form while people buy', async () => {
    const saleId = await one.createSale({ stock: 200 });
    const { title, price, startsAt, endsAt, limitPerBuyer } = await one.sale(saleId);
    const save = (i: number) =>
      one.admin('PATCH', `/sales/${saleId}`, { title: `${title} ${i}`, price, startsAt, endsAt, limitPerBuyer });
    const replies = await Promise.all(times(220, (i) => (i % 11 === 0 ? save(i) : two.buy(saleId, `b${i}`))));
    expect(tally(replies)).toEqual({ 200: 20, 201: 200 });
    expect(await one.sale(saleId)).toMatchObject({ stock: 200, held: 200, available: 0 });
  });

  it('never tells the holder of the last unit that it is sold out', async () => {
    const saleId = await one.createSale({ stock: 1 });
    const { id } = await one.win(saleId, 'ada', { key: 'k' });
    expect(verdict(await two.buy(saleId, 'ada', { key: 'k' }))).toBe('200');
    expect((await two.admin('POST', `/orders/${id}/confirm`, { reference: id })).body.status).toBe('confirmed');
  });

  it('confirms once when the same payment is reported twice at once', async () => {
    const saleId = await one.createSale();
    const { id } = await one.win(saleId, 'ada');
    const replies = await Promise.all(
      [one, two, one, two].map((to) => to.admin('POST', `/orders/${id}/confirm`, { reference: id })),
    );
    expect(tally(replies)).toEqual({ 200: 4 });
    expect((await one.all(`/sales/${saleId}/journal`)).map(({ type }) => type)).toEqual([
      'sale.created',
      'order.held',
      'order.confirmed',
    ]);
    expect(await one.sale(saleId)).toMatchObject({ held: 0, sold: 1 });
  });

  it('confirms money that comes after the hold while the unit is there, and else owes it back', async () => {
    const saleId = await one.createSale({ stock: 2, holdSeconds: 1 });
    const orders = [await one.win(saleId, 'ada'), await one.win(saleId, 'bo')];
    await until(async () => (await one.sale(saleId)).available === 2);
    await one.admin('POST', `/sales/${saleId}/stock`, { delta: -1 });
    const results = [];
    for (const { id } of orders)
      results.push((await two.admin('POST', `/orders/${id}/confirm`, { reference: id })).body);
    expect(results).toMatchObject([
      { status: 'confirmed', payments: [{ status: 'applied' }] },
      { status: 'expired', payments: [{ status: 'refund_due', reason: 'too_late' }] },
    ]);
  });

  it('opens and ends at the instants meant, wherever server, database and operator are', async () => {
    const inBeijing = (ms: number) => new Date(ms + 8 * 3_600_000).toISOString().replace('Z', '+08:00');
    const startsAt = Date.now() + 1500;
    const saleId = await one.createSale({ startsAt: inBeijing(startsAt), endsAt: inBeijing(startsAt + 600_000) });
    expect(Date.parse((await two.sale(saleId)).startsAt)).toBe(startsAt);
    const answerAt = async (to: Instance) => ({
      code: verdict(await to.buy(saleId, 'ada', { quantity: 2 })),
      at: Date.now(),
    });
    const firstOther = (to: Instance, code: string) =>
      until(async () => {
        const answer = await answerAt(to);
        return answer.code === code ? undefined : answer;
      });

    const opened = await firstOther(two, '409 not_started');
    expect([opened.code, opened.at >= startsAt]).toEqual(['409 limit_reached', true]);
    const endsAt = Date.now() + 700;
    await two.admin('PATCH', `/sales/${saleId}`, { endsAt: inBeijing(endsAt) });
    await until(async () => (await answerAt(one)).code === '409 ended');
    expect(Date.now()).toBeGreaterThanOrEqual(endsAt);
  });

  it('loses no digit of a 64-bit id', async () => {
    const saleId = await one.createSale();
    const buy = (sub: string) =>
      two.send('POST', `/v1/sales/${saleId}/orders`, undefined, {
        authorization: `Bearer ${signToken(`{"name":"\\"sub\\": 1","sub":${sub},"exp":${inAnHour()}}`)}`,
        prefer: 'wait=20',
      });
    const ids = ['1234567890123456781', '1234567890123456782', '1234567890123456783'];
    for (const id of ids) expect((await buy(id)).body.buyerId).toBe(id);
    expect(verdict(await buy(`"${ids[0]}"`))).toBe('409 limit_reached');
    const edit = await one.admin('PATCH', `/sales/${saleId}`, `{"metadata":{"productId":${ids[0]}}}`);
    expect(edit.body.detail).toMatch(/metadata.productId.*as a string/);
  });
});
