import { Client, request } from 'undici';
import { expect, it } from 'vitest';
import { tokenOf } from '../support/client.js';
import { startShop } from '../support/in-process.js';
import { sleep } from '../support/wait.js';

it('answers a purchase that comes on an open connection after the stop began, and ends an idle one', async () => {
  const shop = await startShop();
  const path = `/v1/sales/${await shop.createSale()}/orders`;
  const [used, idle] = [new Client(shop.url), new Client(shop.url)];
  for (const client of [used, idle]) await (await client.request({ method: 'GET', path: '/healthz' })).body.dump();

  const stopped = shop.server.stop();
  await sleep(50);
  const reply = await used.request({ method: 'POST', path, headers: { authorization: `Bearer ${tokenOf('ada')}` } });
  expect([reply.statusCode, reply.headers.connection]).toEqual([201, 'close']);
  await expect(request(`${shop.url}/healthz`)).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  await stopped;
  await expect(idle.request({ method: 'GET', path: '/healthz' })).rejects.toMatchObject({ code: 'ECONNREFUSED' });
});
