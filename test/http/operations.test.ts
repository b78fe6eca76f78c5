import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PROBLEMS } from '../../src/contract/problems.js';
import { hasBrowser, useBrowser } from '../support/browser.js';
import { useShop } from '../support/in-process.js';
import { ROOT } from '../support/programs.js';

const shop = useShop(() => ({ corsOrigin: ['https://shop.example'] }));
const apiDocs = () => readFileSync(join(ROOT, 'docs/api.md'), 'utf8');

it('is healthy, ready, and tells the time', async () => {
  expect([(await shop().get('/healthz')).status, (await shop().get('/readyz')).status]).toEqual([200, 200]);
  const { body, headers } = await shop().get('/v1/time');
  expect([Date.parse(body.now), headers['cache-control']]).toEqual([body.epochMs, 'no-store']);
  expect(Math.abs(body.epochMs - Date.now())).toBeLessThan(60_000);
});

it('counts answers and units', async () => {
  const saleId = await shop().createSale({ stock: 1 });
  await shop().buy(saleId, 'a', { quantity: 0 });
  for (const buyerId of ['a', 'b', 'c']) await shop().buy(saleId, buyerId);
  const answers = (answer: string) => shop().metric(`doorbuster_purchase_answers_total{answer="${answer}"}`);
  expect([await answers('placed'), await answers('sold_out'), await answers('invalid_request')]).toEqual([1, 2, 1]);
  expect(await shop().metric(`doorbuster_sale_units{sale="${saleId}",kind="held"}`)).toBe(1);
});

it('lets only the named origins read its replies, local refusals too', async () => {
  const path = `/v1/sales/${await shop().createSale({ stock: 0 })}/orders`;
  const allowed = async (method: string, origin: string) =>
    (await shop().send(method, path, undefined, { origin, 'access-control-request-method': 'POST' })).headers[
      'access-control-allow-origin'
    ];
  for (const method of ['OPTIONS', 'POST']) {
    expect([await allowed(method, 'https://shop.example'), await allowed(method, 'https://other.example')]).toEqual([
      'https://shop.example',
      undefined,
    ]);
  }
});

it('has exactly the error codes that the docs list', () => {
  const listed = Array.from(
    apiDocs().matchAll(/^\| (\d{3}) \| `(\w+)` \|/gm),
    ([, status, code]) => `${status} ${code}`,
  );
  expect(listed.sort()).toEqual(
    Object.entries(PROBLEMS)
      .map(([code, { status }]) => `${status} ${code}`)
      .sort(),
  );
});

it('has every route in the docs', async () => {
  const anyId = (text: string) => text.replace(/{\w+}/g, '{}');
  const paths = Object.keys((await shop().get('/openapi.json')).body.paths);
  expect(paths.filter((path) => !anyId(apiDocs()).includes(anyId(path)))).toEqual([]);
});

describe.skipIf(!hasBrowser)('the API viewer', () => {
  const browser = useBrowser();

  it('shows the calls with nothing from another host', async () => {
    const page = await browser().newPage();
    const foreign: string[] = [];
    await page.route(
      (url) => url.origin !== shop().url,
      (route) => route.abort().then(() => foreign.push(route.request().url())),
    );
    await page.goto(`${shop().url}/docs`);
    await page.getByText('Add or remove stock').click();
    await page.getByText('Idempotency-Key').first().waitFor();
    expect(foreign).toEqual([]);
  });
});
