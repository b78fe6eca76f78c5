import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { type Json, times, tokenOf } from '../support/client.js';
import { useShop } from '../support/in-process.js';

const SHOP = 'https://shop.example';
const shop = useShop(() => ({ demo: true, corsOrigin: [SHOP], publicUrl: 'https://shop.example/sale' }));

it('answers a thousand requests that were sent ahead, in order', async () => {
  const ids = [await shop().createSale(), await shop().createSale()];
  const asked = times(1000, (i) => ids[i % 2]);
  const socket = connect(Number(new URL(shop().url).port), '127.0.0.1');
  socket.write(asked.map((id) => `GET /v1/sales/${id} HTTP/1.1\r\nHost: a\r\n\r\n`).join(''));
  socket.write('GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n');
  expect((await text(socket)).match(/sale-\w+/g)).toEqual(asked);
});

it('serves the page with its tag, and compressed only for those who take that', async () => {
  const { body, headers } = await shop().get('/?sale=a');
  expect((await shop().get('/', { 'if-none-match': String(headers.etag) })).status).toBe(304);
  expect(await shop().send('HEAD', '/')).toMatchObject({
    body: '',
    headers: { 'content-length': headers['content-length'] },
  });
  const script = `/${/assets\/[\w-]+\.js/.exec(body)?.[0]}`;
  const encodingFor = async (accepted: string) =>
    (await shop().get(script, { 'accept-encoding': accepted })).headers['content-encoding'];
  expect(await Promise.all(['br, gzip;q=0.5', 'gzip;q=0, br', 'identity'].map(encodingFor))).toEqual([
    'gzip',
    undefined,
    undefined,
  ]);
  expect((await shop().get(`${script}.gz`)).status).toBe(404);
});

it('lets the named origin read every kind of answer, and no other', async () => {
  const saleId = await shop().createSale({ stock: 1 });
  const path = `/v1/sales/${saleId}/orders`;
  for (const [origin, allowed] of [
    [SHOP, SHOP],
    ['https://other.example', undefined],
  ] as const) {
    const replies = [
      await shop().send('OPTIONS', path, undefined, { origin, 'access-control-request-method': 'POST' }),
      await shop().as('ada', 'POST', path, {}, { origin }),
      await shop().as('bo', 'POST', path, {}, { origin }),
      await shop().get(path, { origin }),
      await shop().get(`/v1/sales/${saleId}`, { origin }),
    ];
    expect(replies.map(({ headers }) => [headers['access-control-allow-origin'], headers.vary])).toEqual(
      times(5, () => [allowed, 'Origin']),
    );
  }
});

describe('under a sub-path', () => {
  it('keeps it in every link, and takes it with or without', async () => {
    const made = await shop().admin('POST', '/groups', { title: 'Sizes' });
    const bought = await shop().buy('sneakers', 'ada');
    const links = [
      made.headers.location,
      bought.headers.location,
      (await shop().get('/v1/sales/shirt-s')).body.imageUrl,
      (await shop().admin('POST', '/sales/sneakers/export-link', {})).body.path,
      ...Array.from(String((await shop().get('/docs')).body).matchAll(/(?:src|href)="([^"]+)"/g), (match) => match[1]),
    ];
    expect([links.length > 6, links.filter((link) => !link.startsWith('/sale/'))]).toEqual([true, []]);
    const headers = { authorization: `Bearer ${tokenOf('ada')}` };
    for (const link of links.slice(1)) {
      for (const path of [link, link.slice('/sale'.length)])
        expect((await fetch(shop().url + path, { headers })).status, path).toBe(200);
    }
  });
});

it('lists each change of a sale at once, by every filter', async () => {
  const idsOf = async (query: string) => (await shop().get(`/v1/sales?${query}`)).body.items.map(({ id }: Json) => id);
  const past = { startsAt: '2020-01-01T00:00:00Z', endsAt: '2020-01-02T00:00:00Z' };
  const [old, fresh] = [
    await shop().createSale({ ...past, sku: 'a' }),
    await shop().createSale({ stock: 1, sku: 'b' }),
  ];
  expect([await idsOf('sku=b&sku=a&sku=b'), await idsOf('state=ended')]).toEqual([[old, fresh], [old]]);
  expect(await idsOf('state=open')).not.toContain(old);
  await shop().admin('PATCH', `/sales/${old}`, { endsAt: null, sku: 'c' });
  await shop().win(fresh, 'ada');
  expect([(await idsOf('state=open')).at(-1), await idsOf('sku=a&sku=b&state=sold_out'), await idsOf('sku=c')]).toEqual(
    [old, [fresh], [old]],
  );
});
