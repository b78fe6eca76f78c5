import { expect, it } from 'vitest';
import { CNY, type Reply, verdict } from '../support/client.js';
import { useShop } from '../support/in-process.js';

const shop = useShop();
const SALE = { title: 'Tea', stock: 5, price: CNY(100) };

function expectProblem(reply: Reply, expected: string, cause: RegExp): void {
  expect([verdict(reply), reply.body.detail]).toEqual([expected, expect.stringMatching(cause)]);
}

it.each<[string, unknown, RegExp]>([
  ['malformed JSON', '{"quantity": 1', /not valid JSON/],
  ['quantity 0', { quantity: 0 }, /quantity must be >= 1/],
  ['quantity 1.5', { quantity: 1.5 }, /quantity must be an integer/],
  ['quantity "2"', { quantity: '2' }, /quantity must be an integer/],
  ['quantity true', { quantity: true }, /quantity must be an integer/],
  ['quantity 1e400', '{"quantity": 1e400}', /quantity/],
  ['an unknown field', { qty: 2 }, /"qty" is not a field/],
  ['an array', [], /JSON object/],
  ['null', 'null', /JSON object/],
  ['a prototype', '{"__proto__": {"quantity": 2}}', /field name/],
  ['bytes that are not UTF-8', Buffer.from([0x7b, 0xff, 0x7d]), /UTF-8/],
])('a purchase with %s names the cause and takes nothing', async (_name, body, cause) => {
  const saleId = await shop().createSale({ limitPerBuyer: 5 });
  expectProblem(await shop().as('ada', 'POST', `/v1/sales/${saleId}/orders`, body), '400 invalid_request', cause);
  expect((await shop().sale(saleId)).available).toBe(10);
});

it('takes a purchase with no body, an empty one of any type, or a byte order mark', async () => {
  const path = `/v1/sales/${await shop().createSale({ limitPerBuyer: 5 })}/orders`;
  const send = (body: string | undefined, type: string) =>
    shop().as('ada', 'POST', path, body, { 'content-type': type, prefer: 'wait=20' });
  expect(verdict(await send(undefined, 'application/json'))).toBe('201');
  expect(verdict(await send('', 'application/x-www-form-urlencoded'))).toBe('201');
  expect((await send('\uFEFF{"quantity":2}', 'application/json; charset=UTF-8')).body.quantity).toBe(2);
  expectProblem(await send('{"quantity":1}', 'text/plain'), '400 invalid_request', /Content-Type/);
});

it('refuses oversized bodies and keys, and says what the limit is', async () => {
  const saleId = await shop().createSale({ stock: 0 });
  expectProblem(
    await shop().as('ada', 'POST', `/v1/sales/${saleId}/orders`, ' '.repeat(4097)),
    '413 too_large',
    /4096 bytes/,
  );
  expectProblem(await shop().admin('POST', '/sales', ' '.repeat(65_537)), '413 too_large', /65536 bytes/);
  expectProblem(await shop().buy(saleId, 'ada', { key: 'k'.repeat(256) }), '400 invalid_request', /Idempotency-Key/);
});

it.each<[string, object, RegExp]>([
  ['a time with no offset', { startsAt: '2099-01-01T10:00:00' }, /startsAt.*offset/],
  ['an end with no offset', { endsAt: '2099-01-01T10:00:00' }, /endsAt.*offset/],
  ['a day that does not exist', { startsAt: '2099-02-30T10:00:00Z' }, /startsAt/],
  ['a leap second', { endsAt: '2098-12-31T23:59:60Z' }, /endsAt/],
  [
    'an end before the start',
    { startsAt: '2099-01-01T10:00:00Z', endsAt: '2099-01-01T17:00:00+08:00' },
    /endsAt must be later/,
  ],
  ['an unknown currency', { price: { amount: 1, currency: 'RMB' } }, /"RMB" is unknown/],
  ['a list price in another currency', { listPrice: { amount: 1, currency: 'USD' } }, /listPrice.currency/],
  ['a price in major units', { price: CNY(99.5) }, /price.amount must be an integer/],
  ['a total that could not be exact', { price: CNY(999_999_999_999), limitPerBuyer: 100_000 }, /2\^53/],
  ['no title', { title: undefined }, /title must be given/],
  ['a title that is too long', { title: '鞋'.repeat(201) }, /title.*200/],
  ['a NUL', { title: 'a\0b' }, /title holds a NUL/],
  ['half an emoji', { metadata: { note: '\ud83d' } }, /metadata.note/],
  ['negative stock', { stock: -1 }, /stock must be >= 0/],
  ['a hold of no time', { holdSeconds: 0 }, /holdSeconds/],
  ['an id with a slash', { id: 'a/b' }, /id is not valid/],
  ['a script for a picture', { imageUrl: 'javascript:alert(1)' }, /imageUrl/],
  ['an unknown visibility', { visibility: 'secret' }, /public, unlisted, draft/],
  ['an unknown inner field', { price: { ...CNY(1), cents: 1 } }, /"price.cents"/],
  ['deep nesting', { metadata: JSON.parse(`${'{"a":'.repeat(20)}1${'}'.repeat(20)}`) }, /nested/],
])('a sale with %s is refused by name', async (_name, fields, cause) => {
  expectProblem(await shop().admin('POST', '/sales', { ...SALE, ...fields }), '400 invalid_request', cause);
});

it.each<[object, RegExp]>([
  [{ stock: 100 }, /"stock"/],
  [{ id: 'other' }, /"id"/],
  [{ shards: 2 }, /"shards"/],
  [{ price: { amount: 1, currency: 'USD' } }, /currency cannot change/],
  [{ endsAt: '2001-01-01T00:00:00Z' }, /endsAt must be later/],
])('the edit %j is refused by name', async (edit, cause) => {
  const saleId = await shop().createSale();
  expectProblem(await shop().admin('PATCH', `/sales/${saleId}`, edit), '400 invalid_request', cause);
});

it.each(['limit=0', 'limit=1001', 'limit=x', 'after=x', 'status=paid', 'buyerId=%00'])(
  'the query %s is refused by name',
  async (query) => {
    const reply = await shop().admin('GET', `/sales/${await shop().createSale()}/orders?${query}`);
    expectProblem(reply, '400 invalid_request', new RegExp(`^${query.split('=')[0]} `));
  },
);

it('answers unknown and malformed addresses with problems too', async () => {
  expect(verdict(await shop().get('/v2/sales'))).toBe('404 not_found');
  expect(verdict(await shop().get('/v1/sales/%E0%A4%A'))).toBe('400 invalid_request');
  expect(verdict(await shop().admin('GET', '/orders/nothing'))).toBe('404 not_found');
  expect(verdict(await shop().admin('PATCH', '/sales/nothing', {}))).toBe('404 not_found');
});
