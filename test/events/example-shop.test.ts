import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ADMIN_TOKEN, Client, CNY } from '../support/client.js';
import { Daemon, freePort, tempFolder } from '../support/daemon.js';
import { wholeFeed } from '../support/events.js';
import { useShop } from '../support/in-process.js';
import { ROOT } from '../support/programs.js';
import { until } from '../support/wait.js';

const doorbuster = useShop();

it('signs a buyer in, and ships once through a restart and a replay', async () => {
  const port = await freePort();
  const env = {
    PORT: String(port),
    SHOP_DATA: tempFolder(),
    DOORBUSTER_URL: doorbuster().url,
    DOORBUSTER_ADMIN_TOKEN: ADMIN_TOKEN,
  };
  const daemon = await new Daemon(
    process.execPath,
    [join(ROOT, 'examples/shop/shop.mjs')],
    (output) => output.includes('is open'),
    { env },
  ).start();
  onTestFinished(async () => void (await daemon.stop()));
  const shop = new Client(`http://127.0.0.1:${port}`);
  const saleId = await doorbuster().createSale({ price: CNY(0) });

  const signIn = (page: string) => shop.send('POST', `/login?return_to=${encodeURIComponent(page)}`, 'name=ada');
  expect((await signIn('https://other.example/')).status).toBe(400);
  const [page, token] = String((await signIn(`${doorbuster().url}/?sale=${saleId}`)).headers.location).split('#token=');
  expect(page).toBe(`${doorbuster().url}/?sale=${saleId}`);
  const { body: order } = await doorbuster().send(
    'POST',
    `/v1/sales/${saleId}/orders`,
    {},
    { authorization: `Bearer ${token}`, prefer: 'wait=20' },
  );
  await until(() => daemon.output.includes('shipped'));
  await doorbuster().admin('POST', `/orders/${order.id}/refund`);
  await until(() => daemon.output.includes('recalled'));

  const unpaid = await doorbuster().win(await doorbuster().createSale(), 'bo');
  await doorbuster().admin('PATCH', `/orders/${unpaid.id}`, { details: { name: 'Bo' } });
  await doorbuster().cancel(unpaid);
  await doorbuster().admin('PATCH', `/orders/${unpaid.id}`, { details: null });

  await daemon.stop('SIGKILL');
  await daemon.start();
  const [webhook] = await doorbuster().all('/webhooks');
  await wholeFeed(doorbuster());
  await doorbuster().admin('POST', `/webhooks/${webhook.id}/replay`, { from: '0' });
  await until(async () => (await doorbuster().all('/webhooks'))[0].lag === 0);
  expect((await shop.send('POST', '/webhook', { ...(await wholeFeed(doorbuster()))[1], seq: 99 })).status).toBe(401);
  expect(daemon.output.match(/(shipped|recalled) \w+/g)).toEqual([`shipped ${order.id}`, `recalled ${order.id}`]);
});
