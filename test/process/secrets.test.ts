import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Webhook } from 'standardwebhooks';
import { expect, it, onTestFinished } from 'vitest';
import type { Settings } from '../../src/server/settings.js';
import { times } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { type Shop, startShop } from '../support/in-process.js';
import { runCli } from '../support/instance.js';
import { sleep, until } from '../support/wait.js';
import { type Incoming, startWebServer } from '../support/web-server.js';

const filesOf = (folder: string) =>
  readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();

it.each(['a', 'a'.repeat(40), 'correct-horse'])('does not start with the admin token %s', async (token) => {
  const { code, stderr } = await runCli(['serve', '--port', '0'], { DOORBUSTER_ADMIN_TOKEN: token });
  expect([code, stderr]).toEqual([1, expect.stringContaining('DOORBUSTER_ADMIN_TOKEN could be guessed')]);
});

it("leaves erased details in none of SQLite's files, once a reader has let go", async () => {
  const data = tempFolder();
  const shop = await startShop({ data });
  onTestFinished(() => shop.server.stop());
  const saleId = await shop.createSale({ stock: 600 });
  const orders = await Promise.all(times(600, (i) => shop.win(saleId, `b${i}`)));
  const set = (details: object | null) => (i: number) => {
    const { id, buyerId } = orders[i];
    return i % 2
      ? shop.admin('PATCH', `/orders/${id}`, { details })
      : shop.as(buyerId, 'PUT', `/v1/sales/${saleId}/orders/${id}`, { details });
  };
  // Rows that grow and shrink are moved from page to page.
  for (const step of [7, 11, 13]) {
    await Promise.all(times(600, (i) => set({ address: 'Secret Street '.repeat(1 + ((i * step) % 40)) })(i)));
  }
  expect(filesOf(data)).toContain('Secret Street');

  const backup = new Database(join(data, 'doorbuster.db'));
  backup.exec('begin; select count(*) from doorbuster_orders');
  const erasing = Promise.all(times(600, set(null)));
  await shop.createSale();
  await sleep(300);
  backup.exec('commit');
  expect((await erasing).filter(({ status }) => status !== 200)).toEqual([]);
  expect(filesOf(data).includes('Secret Street')).toBe(false);
  backup.close();
});

it('keeps webhook secrets sealed, through a change of key, and says what to do about a lost one', async () => {
  const data = tempFolder();
  const requests: Incoming[] = [];
  const receiver = await startWebServer((request) => ({ status: requests.push(request) && 204 }));
  let shop: Shop = await startShop({ data });
  onTestFinished(async () => void (await Promise.all([shop.server.stop(), receiver.close()])));
  async function restart(settings: Partial<Settings>) {
    await shop.server.stop();
    shop = await startShop({ data, ...settings });
  }
  async function expectSignedWith(secret: string, saleId: string) {
    const { body, headers } = await until(() => requests.find((request) => request.body.includes(saleId)));
    expect(new Webhook(secret).verify(body, headers as Record<string, string>)).toMatchObject({ saleId });
    expect(filesOf(data).includes(secret.slice(6))).toBe(false);
  }

  const { id, secret } = (await shop.admin('POST', '/webhooks', { url: receiver.url })).body;
  const [first, second] = ['1'.repeat(32), '2'.repeat(32)];
  for (const encryptionKeys of [[first], [second, first], [second]]) {
    await restart({ encryptionKeys });
    await expectSignedWith(secret, await shop.createSale());
  }

  await restart({});
  const waiting = await shop.createSale();
  const { message } = await until(async () => (await shop.admin('GET', `/webhooks/${id}`)).body.lastError);
  expect(message).toContain('encrypted with another key');
  await expectSignedWith((await shop.admin('POST', `/webhooks/${id}/rotate-secret`)).body.secret, waiting);
});
