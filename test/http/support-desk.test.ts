import { expect, it } from 'vitest';
import { createClient, searchAllOrders } from '../../src/client/index.js';
import { RecordClaim } from '../../src/domain/commands/purchase.js';
import { newId } from '../../src/domain/ids.js';
import { chunksOf } from '../../src/domain/page.js';
import { onEachDatabase } from '../support/backends.js';
import { ADMIN_TOKEN, CNY, type Json, times, verdict } from '../support/client.js';
import { wholeFeed } from '../support/events.js';
import { useShopOn } from '../support/in-process.js';

onEachDatabase((newAddress) => {
  const shop = useShopOn(newAddress);

  it('finds an order by whatever its buyer says, until the details are erased', async () => {
    const saleId = await shop().createSale();
    const [order] = [await shop().win(saleId, 'ada'), await shop().win(saleId, 'bo')];
    const details = { name: '张 伟', phone: '+86 138-0013-8000', email: 'Wei@Example.com' };
    await shop().admin('PATCH', `/orders/${order.id}`, { details, reference: 'SO-1' });
    await shop().admin('POST', `/orders/${order.id}/confirm`, { reference: 'pay-1' });
    const find = async (text: string) =>
      (await shop().admin('GET', `/orders/search?text=${encodeURIComponent(text)}`)).body.items.map(
        ({ id }: Json) => id,
      );
    const texts = [
      ` ${order.id.toLowerCase()}\u200b`,
      'ada ',
      '张伟',
      '１３８ 0013 8000',
      '8000',
      'wei@example',
      'SO-1',
      'pay-1',
    ];
    expect(await Promise.all(texts.map(find))).toEqual(texts.map(() => [order.id]));
    expect([await find('%'), await find('138')]).toEqual([[], []]);
    await shop().admin('PATCH', `/orders/${order.id}`, { details: { name: 'José Núñez' } });
    expect([await find('nunez JOSE'), await find('jose maria')]).toEqual([[order.id], []]);
    await shop().admin('PATCH', `/orders/${order.id}`, { details: null });
    expect(await find('jose')).toEqual([]);
  });

  it('finds the one order of a status among over 100 of one name', async () => {
    const saleId = await shop().createSale({ stock: 105 });
    const first = await shop().win(saleId, 'w');
    const orders = [first, ...(await Promise.all(times(104, (i) => shop().win(saleId, `w${i}`))))];
    await Promise.all(orders.map(({ id }) => shop().admin('PATCH', `/orders/${id}`, { details: { name: 'Wang' } })));
    await shop().admin('POST', `/orders/${first.id}/confirm`, { reference: 'pay-2' });
    const find = async (more: string) => (await shop().admin('GET', `/orders/search?text=wang${more}`)).body;
    expect(await find('')).toMatchObject({ items: { length: 100 }, hasMore: true, next: null });
    expect(await find('&status=confirmed')).toMatchObject({ items: [{ id: first.id }], hasMore: false });
  });

  it('goes on from the newest orders to the oldest, and finds each once', async () => {
    const saleId = await shop().createSale();
    const [oldest, own] = [await shop().win(saleId, 'cy'), await shop().win(saleId, 'grace')];
    for (const { id } of [oldest, own]) await shop().admin('PATCH', `/orders/${id}`, { details: { name: 'Grace' } });
    const { commits } = shop().server.engine;
    await shop().admin('POST', `/sales/${saleId}/stock`, { delta: 20_000 });
    const claim = (i: number) => ({
      id: newId(Date.now()),
      buyerId: `b${i}`,
      quantity: 1,
      key: null,
      unitAmount: 9900,
    });
    for (const claims of chunksOf(times(20_000, claim), 2000))
      await commits.runAll(claims.map((one) => new RecordClaim(saleId, one)));

    const admin = createClient({ url: shop().url, token: ADMIN_TOKEN });
    for (const query of [{ text: 'grace' }, { text: 'grace', saleId }]) {
      const steps = [];
      for await (const { items, isDone } of searchAllOrders(admin, query))
        steps.push([items.map(({ id }) => id), isDone]);
      expect(steps).toEqual([
        [[own.id], false],
        [[own.id, oldest.id], true],
      ]);
    }
    await shop().admin('POST', `/orders/${own.id}/cancel`);
    const withStatus = async (status: string) =>
      (await shop().admin('GET', `/sales/${saleId}/orders?status=${status}&limit=1`)).body.items[0].id;
    expect([await withStatus('cancelled'), await withStatus('held')]).toEqual([own.id, oldest.id]);
  });

  it('lists the history newest first, with what each edit replaced', async () => {
    const saleId = await shop().createSale({ stock: 30 });
    await Promise.all(Array.from({ length: 20 }, (_, i) => shop().win(saleId, `b${i}`)));
    await shop().admin('PATCH', `/sales/${saleId}`, { price: CNY(990) });
    const newest = await shop().all(`/sales/${saleId}/journal?newestFirst=true`, 7);
    expect([newest[0].before, newest.toReversed()]).toEqual([
      { price: CNY(9900) },
      await shop().all(`/sales/${saleId}/journal`),
    ]);
  });

  it("finds and removes an entrant, and shows what became of another's order", async () => {
    const saleId = await shop().createSale({ stock: 1, waitlist: true });
    const order = await shop().win(saleId, 'ada');
    for (const buyerId of ['bo', 'cy']) await shop().line('POST', saleId, buyerId);
    const remove = async (buyerId: string) => verdict(await shop().admin('DELETE', `/sales/${saleId}/line/${buyerId}`));
    expect([await remove('bo'), await remove('nobody')]).toEqual(['200', '404 not_found']);
    await shop().cancel(order);
    await expect
      .poll(() => shop().all(`/sales/${saleId}/line?buyerId=cy`), { timeout: 20_000 })
      .toMatchObject([{ status: 'served', orderStatus: 'held' }]);
  });

  it('never skips an event in a replay', async () => {
    const { id } = (await shop().admin('POST', '/webhooks', { url: `${shop().url}/nowhere` })).body;
    for (const _ of [1, 2, 3]) await shop().createSale();
    const feed = await wholeFeed(shop());
    const lagAfter = async (body: object) => (await shop().admin('POST', `/webhooks/${id}/replay`, body)).body.lag;
    expect([
      await lagAfter({ from: feed.at(-1).id }),
      await lagAfter({ since: '2099-01-01T00:00:00Z' }),
      await lagAfter({ since: '2001-01-01T00:00:00Z' }),
    ]).toEqual([3, 3, feed.length]);
  });
});
