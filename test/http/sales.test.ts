import { describe, expect, it } from 'vitest';
import { CNY, type Json, verdict } from '../support/client.js';
import { inEachSetUp, useShop } from '../support/in-process.js';

inEachSetUp((shop) => {
  it('makes a sale from three fields', async () => {
    const { status, headers, body } = await shop().admin('POST', '/sales', { title: 'Tea', stock: 5, price: CNY(100) });
    expect([status, headers.location]).toEqual([201, `/v1/admin/sales/${body.id}`]);
    expect(body).toMatchObject({ limitPerBuyer: 1, holdSeconds: 900, shards: 1, endsAt: null, visibility: 'public' });
    expect(body).toMatchObject({ state: 'open', stock: 5, available: 5, held: 0, sold: 0, mayReturn: false });
    const again = await shop().admin('POST', '/sales', { id: body.id, title: 'Tea', stock: 5, price: CNY(100) });
    expect(verdict(again)).toBe('409 already_exists');
  });

  it('applies an edit to the next purchase, and leaves earlier orders as they were', async () => {
    const saleId = await shop().createSale({ sku: 'OLD' });
    const before = await shop().win(saleId, 'ada');
    await shop().admin('PATCH', `/sales/${saleId}`, { paused: true });
    expect(verdict(await shop().buy(saleId, 'bo', { key: 'k' }))).toBe('409 paused');
    await shop().admin('PATCH', `/sales/${saleId}`, {
      paused: false,
      title: 'New',
      sku: null,
      price: CNY(1),
      limitPerBuyer: 2,
    });
    expect(await shop().win(saleId, 'ada')).toMatchObject({ title: 'New', sku: null, total: CNY(1) });
    expect(await shop().order(before.id)).toMatchObject(before);
  });

  it('changes stock by plus and minus, once for a key, and writes it all in the journal', async () => {
    const saleId = await shop().createSale({ stock: 2 });
    const order = await shop().win(saleId, 'ada', { key: 'secret-key' });
    const change = (delta: number) =>
      shop().admin('POST', `/sales/${saleId}/stock`, { delta, note: 'recount' }, { 'idempotency-key': 'k' });
    expect(verdict(await change(-2))).toBe('409 not_enough_stock');
    for (const _ of [1, 2])
      expect((await change(-1)).body).toMatchObject({ stock: 1, state: 'sold_out', mayReturn: true });
    expect(verdict(await change(5))).toBe('422 idempotency_key_reused');

    const journal = await shop().all(`/sales/${saleId}/journal`, 1);
    expect(journal).toMatchObject([
      { seq: 1, type: 'sale.created', actor: 'admin', stock: 2 },
      { seq: 2, type: 'order.held', actor: 'buyer', orderId: order.id, at: order.createdAt },
      { seq: 3, type: 'sale.stock_changed', delta: -1, note: 'recount' },
    ]);
    expect(journal[1]).not.toHaveProperty('key');
  });

  it('lists orders oldest first, by status and by buyer', async () => {
    const saleId = await shop().createSale();
    const ids: string[] = [];
    for (const buyerId of ['c', 'a', 'b', 'a+b']) ids.push((await shop().win(saleId, buyerId)).id);
    await shop().admin('POST', `/orders/${ids[1]}/cancel`);
    const listed = async (query: string) =>
      (await shop().all(`/sales/${saleId}/orders${query}`, 3)).map(({ id }) => id);
    expect(await listed('')).toEqual(ids);
    expect(await listed('?status=cancelled')).toEqual([ids[1]]);
    expect(await listed('?buyerId=a%2Bb')).toEqual([ids[3]]);
  });
});

describe('what the public sees', () => {
  const shop = useShop();
  const ids = async (query: string) => (await shop().get(`/v1/sales?${query}`)).body.items.map(({ id }: Json) => id);

  it('lists public sales, filtered and in pages', async () => {
    await shop().createSale({ id: 'now', sku: 'A' });
    await shop().createSale({ id: 'later', sku: 'B', startsAt: '2099-01-01T08:00:00+08:00' });
    await shop().createSale({ id: 'gone', sku: 'C', stock: 0 });
    await shop().createSale({ id: 'unlisted', sku: 'A', visibility: 'unlisted' });
    await shop().createSale({ id: 'draft', sku: 'A', visibility: 'draft' });
    expect(await ids('')).toEqual(['now', 'later', 'gone']);
    expect(await ids('sku=A&sku=C')).toEqual(['now', 'gone']);
    expect(await ids('state=scheduled&state=sold_out')).toEqual(['later', 'gone']);
    expect(await ids('startsAfter=2098-12-31T23:59:59Z')).toEqual(['later']);
    expect(await ids('startsBefore=2099-01-01T08:00:00%2B08:00')).toEqual(['now', 'gone']);
    expect(await ids(`after=${(await shop().get('/v1/sales?limit=2')).body.next}`)).toEqual(['gone']);
    expect(verdict(await shop().get('/v1/sales/unlisted'))).toBe('200');
    expect(await shop().all('/sales', 2)).toHaveLength(5);
  });

  it('can be cached, and changes its ETag with the sale', async () => {
    const saleId = await shop().createSale();
    const { headers } = await shop().get(`/v1/sales/${saleId}`);
    const again = () => shop().get(`/v1/sales/${saleId}`, { 'if-none-match': `W/${headers.etag}` });
    expect([headers['cache-control'], (await again()).status]).toEqual(['public, max-age=1', 304]);
    await shop().win(saleId, 'ada');
    expect(await again()).toMatchObject({ status: 200, body: { available: 9 } });
  });

  it('gets no metadata, and no counts where they are hidden', async () => {
    const saleId = await shop().createSale({ stock: 7351, showStock: false, metadata: { cost: 'secret' } });
    for (const path of [`/v1/sales/${saleId}`, '/v1/sales']) {
      const text = JSON.stringify((await shop().get(path)).body);
      expect(text).toContain(saleId);
      expect(text).not.toMatch(/secret|:7351\b/);
    }
    expect(await shop().sale(saleId)).toMatchObject({ available: 7351, metadata: { cost: 'secret' } });
  });
});
