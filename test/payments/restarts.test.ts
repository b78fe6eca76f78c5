import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { anyDatabase, anySqlServer } from '../support/backends.js';
import { type Json, SOUND } from '../support/client.js';
import { type Instance, runCli, startInstance } from '../support/instance.js';
import { PUBLIC_URL, useStandIns } from '../support/providers/all.js';
import { runSql } from '../support/servers.js';
import { until } from '../support/wait.js';

const { stripe } = useStandIns();

async function start(...args: string[]): Promise<Instance> {
  const shop = await startInstance(['--public-url', PUBLIC_URL, ...args], stripe.env);
  onTestFinished(async () => void (await shop.daemon.stop()));
  return shop;
}

const pay = async (shop: Instance, order: Json) => stripe.pay((await shop.checkout(order)).body.url);

it('confirms the order after dying between the payment and its update', async () => {
  const shop = await start();
  const saleId = await shop.createSale({ holdSeconds: 3 });
  const [told, untold] = await Promise.all([shop.win(saleId, 'ada'), shop.win(saleId, 'bo')]);
  const [trade] = await Promise.all([pay(shop, told), pay(shop, untold)]);
  await shop.notify('stripe', stripe.notice(trade));
  await shop.daemon.stop('SIGKILL');
  await shop.daemon.start();
  expect((await shop.order(told.id)).status).toBe('confirmed');
  await until(async () => (await shop.order(untold.id)).status === 'confirmed');
  expect(await shop.audit(saleId)).toEqual(SOUND);
});

it('refunds money whose order or sale a restore has lost, and applies it where only the payment was lost', async () => {
  const shop = await start();
  const [data, backup] = [join(shop.cwd, 'doorbuster-data'), join(shop.cwd, 'backup')];
  const saleId = await shop.createSale();
  const kept = await shop.win(saleId, 'ada');
  await shop.daemon.stop('SIGTERM');
  cpSync(data, backup, { recursive: true });
  await shop.daemon.start();
  const orders = [kept, await shop.win(saleId, 'bo'), await shop.win(await shop.createSale(), 'cy')];
  const trades = await Promise.all(orders.map((order) => pay(shop, order)));
  await shop.daemon.stop();
  rmSync(data, { recursive: true });
  cpSync(backup, data, { recursive: true });
  await shop.daemon.start();

  for (const trade of [...trades, ...trades])
    expect((await shop.notify('stripe', stripe.notice(trade))).status).toBe(200);
  await until(async () => (await shop.all('/payments?status=refunded')).length === 2);
  expect(trades.map((trade) => stripe.kept([trade]))).toEqual([9900, 0, 0]);
  expect((await shop.all('/payments')).map(({ reason }) => reason).sort()).toEqual([null, 'order_lost', 'order_lost']);
  expect([(await shop.order(kept.id)).status, await shop.audit(saleId)]).toEqual(['confirmed', SOUND]);
});

it('shows a refund that keeps failing in the audit and in a metric', async () => {
  const shop = await start();
  const order = await shop.win(await shop.createSale(), 'ada');
  await pay(shop, order);
  stripe.refunds = 'refused';
  await shop.cancel(order);
  await until(async () => (await shop.order(order.id)).payments[0].error);
  const stuck = () => shop.metric('doorbuster_refunds{provider="stripe",kind="stuck"}');
  expect([await stuck(), await shop.audit(order.saleId)]).toEqual([0, SOUND]);

  const file = new Database(join(shop.cwd, 'doorbuster-data/doorbuster.db'));
  file
    .exec('update doorbuster_refunds set failing_since = failing_since - 300000, stuck_at = stuck_at - 300000')
    .close();
  expect([await stuck(), (await shop.audit(order.saleId)).problems]).toEqual([
    1,
    [expect.stringContaining('stuck: Insufficient funds')],
  ]);
});

describe.skipIf(!anySqlServer)('with the database failing', () => {
  it('does not acknowledge a notice that it could not store', async () => {
    const database = await anyDatabase();
    const shop = await start('--database', database);
    const order = await shop.win(await shop.createSale(), 'ada');
    const notice = stripe.notice(await pay(shop, order));
    await runSql(database, 'alter table doorbuster_journal rename to away');
    expect((await shop.notify('stripe', notice)).status).toBe(503);
    await runSql(database, 'alter table away rename to doorbuster_journal');
    expect((await shop.order(order.id)).payments[0].status).toBe('pending');
    expect((await shop.notify('stripe', notice)).status).toBe(200);
    expect((await shop.order(order.id)).status).toBe('confirmed');
  });
});

it('does not start with half a provider, or with no public address', async () => {
  const half = await runCli(['serve', '--port', '0'], { DOORBUSTER_STRIPE_SECRET_KEY: 'sk_test_1' });
  expect([half.code, half.stderr]).toEqual([1, expect.stringContaining('DOORBUSTER_STRIPE_WEBHOOK_SECRET is missing')]);
  expect((await runCli(['serve', '--port', '0'], stripe.env)).stderr).toContain('needs --public-url');
});
