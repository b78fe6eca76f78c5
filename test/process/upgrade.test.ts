import { Webhook } from 'standardwebhooks';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { hasRedis, onEachDatabase, onEachSqlServer, useRedis } from '../support/backends.js';
import { type Client, CNY, type Json, SOUND, tally, times, verdict } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { type Instance, startInstance } from '../support/instance.js';
import { PUBLIC_URL, useStandIns } from '../support/providers/all.js';
import { buildRelease, hasCommit, RELEASES } from '../support/release.js';
import { runSql } from '../support/servers.js';
import { until } from '../support/wait.js';
import { startWebServer } from '../support/web-server.js';

const { stripe } = useStandIns();
stripe.hasManagedPayments = false;
const SALES = ['plain', 'small', 'large', 'waitlist', 'drawn', 'undrawn', 'short'];
const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();
const startDraw = (shop: Client, id: string) =>
  shop.admin('PATCH', `/sales/${id}`, { startsAt: '2020-01-01T00:00:00Z' });

async function start(flags: string[], main?: string): Promise<Instance> {
  const shop = await startInstance(['--public-url', PUBLIC_URL, '--buyer-rate', '0', ...flags], stripe.env, main);
  onTestFinished(async () => void (await shop.daemon.stop()));
  return shop;
}

/** Something of every kind that is stored. */
async function fill(shop: Client) {
  await shop.admin('POST', '/groups', { id: 'shoe', title: 'Shoe' });
  await shop.createSale({ id: 'plain', stock: 50, shards: 2, metadata: { 仓库: 1 } });
  for (const id of ['small', 'large']) await shop.createSale({ id, groupId: 'shoe' });
  await shop.createSale({ id: 'waitlist', stock: 1, waitlist: true });
  await shop.createSale({ id: 'short', holdSeconds: 1 });
  await shop.win('short', 'lapsed');
  for (const id of ['drawn', 'undrawn'])
    await shop.createSale({ id, stock: 2, allocation: 'draw', startsAt: inAnHour() });
  await shop.admin('POST', '/sales/plain/stock', { delta: 5 }, { 'idempotency-key': 'five' });

  const orders = await Promise.all(times(20, (i) => shop.win('plain', `b${i}`, { key: 'click' })));
  const [held, paying, paid, confirmed, cancelled, refunded] = orders;
  await shop.as('b0', 'PATCH', `/v1/sales/plain/orders/${held.id}`, { details: { name: '张伟' } });
  const link = (await shop.checkout(paying)).body;
  for (const order of [paid, refunded])
    await shop.notify('stripe', stripe.notice(stripe.pay((await shop.checkout(order)).body.url)));
  await shop.admin('POST', `/orders/${confirmed.id}/confirm`, { reference: 'till-1' });
  await shop.cancel(cancelled);
  await shop.admin('POST', `/orders/${refunded.id}/refund`);
  const owed = orders[6];
  await shop.cancel(owed);
  await shop.admin('POST', `/orders/${owed.id}/confirm`, { reference: 'till-2' });
  await shop.win('small', 'ada');
  await shop.buy('large', 'ada');
  const first = await shop.win('waitlist', 'first');
  for (const id of ['waitlist', 'drawn', 'undrawn']) {
    for (let i = 0; i < 6; i++) await shop.line('POST', id, `w${i}`);
    await shop.line('DELETE', id, 'w1');
  }
  await startDraw(shop, 'drawn');
  await until(async () => (await shop.sale('drawn')).held === 2 && (await shop.sale('short')).held === 0);
  await until(async () => (await shop.all('/payments?status=refunded')).length === 1);
  return { held, paying, link, confirmed, first };
}

async function feedAfter(shop: Client, after: string): Promise<Json[]> {
  return (await shop.admin('GET', `/events?limit=1000&after=${after}`)).body.items;
}

async function everything(shop: Client) {
  const ofSale = async (id: string) => ({
    sale: await shop.sale(id),
    lists: await Promise.all(['orders', 'journal', 'line'].map((list) => shop.all(`/sales/${id}/${list}`))),
    draw: (await shop.get(`/v1/sales/${id}/draw`)).body,
    place: (await shop.line('GET', id, 'w5')).body,
  });
  return {
    sales: await Promise.all(SALES.map(ofSale)),
    payments: await shop.all('/payments'),
    groups: await shop.all('/groups'),
    feed: await feedAfter(shop, '0'),
  };
}

for (const [version, commit] of Object.entries(RELEASES)) {
  describe.skipIf(!hasCommit(commit))(`after ${version}`, () => {
    let released: string;
    beforeAll(() => {
      released = buildRelease(commit);
    });

    describe.skipIf(!hasRedis)('all that it stored', () => {
      const redis = useRedis();
      onEachDatabase((newAddress) => {
        it('opens whole, and goes on from where it was', async () => {
          const address = await newAddress();
          const flags =
            'url' in address ? ['--redis', redis().url, '--database', address.url] : ['--data', tempFolder()];
          const delivered: string[] = [];
          const receiver = await startWebServer(({ headers, body }) => {
            new Webhook(webhook.secret).verify(body, headers as Record<string, string>);
            delivered.push(String(headers['webhook-id']));
            return { status: 200 };
          });
          onTestFinished(async () => void (await receiver.close()));

          const old = await start(flags, released);
          const webhook: Json = (await old.admin('POST', '/webhooks', { url: receiver.url })).body;
          const { held, paying, link, confirmed, first } = await fill(old);
          const cursor = (await feedAfter(old, '0')).at(-1).id;
          await until(
            async () =>
              delivered.includes(cursor) && (await old.admin('GET', `/webhooks/${webhook.id}`)).body.lag === 0,
          );
          await old.admin('PATCH', `/webhooks/${webhook.id}`, { paused: true });
          await old.win('plain', 'last');
          const before = await everything(old);
          await old.daemon.stop('SIGTERM');

          // A claim that is left in Redis, with no worker to record it.
          const api = 'url' in address ? await start([...flags, '--role', 'api'], released) : undefined;
          const queued = await api?.buy('plain', 'queued', { key: 'click', prefer: 'respond-async' });
          await api?.daemon.stop();
          const reader = await start(api ? [...flags, '--role', 'api'] : flags);
          expect(await everything(reader)).toMatchObject(before);
          if ('url' in address) {
            expect(
              await runSql(address.url, "select id from doorbuster_destinations where state like '%whsec_%'"),
            ).toEqual([]);
          }
          expect(await reader.metric('doorbuster_gate_resets_total')).toBe(0);
          expect(await reader.all('/refunds')).toMatchObject([
            { provider: 'stripe', amount: CNY(9900), quantity: 1, status: 'done', reason: 'order_refunded' },
            { provider: 'shop', amount: CNY(9900), quantity: 0, status: 'due', reason: 'order_closed', managed: false },
          ]);
          expect((await reader.admin('GET', '/totals?from=2020-01-01T00:00:00Z')).body.items).toMatchObject([
            { provider: 'shop', paid: 19_800, owed: 9900 },
            { provider: 'stripe', paid: 19_800, refunded: 9900 },
          ]);
          const shop = api ? await start(flags) : reader;
          if (queued) await until(async () => (await shop.order(queued.body.id)).status === 'held');

          expect((await shop.buy('plain', 'b0', { key: 'click' })).body).toMatchObject({
            id: held.id,
            details: { name: '张伟' },
          });
          expect([await shop.buy('plain', 'b0'), await shop.buy('large', 'ada')].map(verdict)).toEqual(
            times(2, () => '409 limit_reached'),
          );
          expect(
            (await shop.admin('POST', '/sales/plain/stock', { delta: 5 }, { 'idempotency-key': 'five' })).body.stock,
          ).toBe(55);
          expect(verdict(await shop.admin('POST', `/orders/${held.id}/confirm`, { reference: 'till-1' }))).toBe(
            '409 already_exists',
          );
          expect((await shop.checkout(paying)).body).toEqual(link);
          await shop.notify('stripe', stripe.notice(stripe.pay(link.url)));
          expect((await shop.order(paying.id)).status).toBe('confirmed');
          expect((await shop.admin('POST', `/orders/${confirmed.id}/refund`)).body.payments).toMatchObject([
            { status: 'refund_due' },
          ]);
          await shop.cancel(first);
          expect([
            (await shop.line('GET', 'waitlist', 'w0')).body.status,
            (await shop.line('GET', 'waitlist', 'w5')).body.position,
          ]).toEqual(['served', 4]);
          await startDraw(shop, 'undrawn');
          await until(async () => (await shop.sale('undrawn')).held === 2);
          for (const id of SALES) expect(await shop.audit(id)).toEqual(SOUND);

          await shop.admin('PATCH', `/webhooks/${webhook.id}`, { paused: false });
          const ids = (await feedAfter(shop, '0')).map(({ id }) => id);
          expect((await feedAfter(shop, cursor)).map(({ id }) => id)).toEqual(ids.slice(ids.indexOf(cursor) + 1));
          await until(() => delivered.length >= ids.length);
          expect(delivered.toSorted()).toEqual(ids.toSorted());
        });
      });
    });

    describe.skipIf(!hasRedis)('an instance of it that is still selling', () => {
      const redis = useRedis();
      onEachSqlServer((newDatabase) => {
        it('works beside the one that migrates, and refuses to start again', async () => {
          const flags = ['--redis', redis().url, '--database', await newDatabase()];
          const old = await start(flags, released);
          await old.admin('POST', '/groups', { id: 'shoe', title: 'Shoe' });
          const saleIds = await Promise.all(
            times(3, (i) => old.createSale({ stock: 100_000, ...(i > 0 && { groupId: 'shoe' }) })),
          );
          const shops = [old];
          const replies: Json[] = [];
          let [buyers, isOn] = [0, true];
          const crowd = times(8, async () => {
            while (isOn) {
              const n = buyers++;
              const via = (step: number) => shops[(n >> step) % shops.length] as Client;
              const { id, saleId, buyerId } = await via(0).win(saleIds[n % 3] as string, `b${n}`, { key: 'click' });
              replies.push(await via(1).as(buyerId, 'PATCH', `/v1/sales/${saleId}/orders/${id}`, { details: { n } }));
              replies.push(await via(2).admin('POST', `/orders/${id}/confirm`, { reference: id }));
            }
          });
          const shop = await start(flags);
          shops.push(shop);
          const enough = buyers + 200;
          await Promise.race([until(() => buyers > enough, 90_000), ...crowd]).finally(() => {
            isOn = false;
          });
          await Promise.all(crowd);

          expect(tally(replies)).toEqual({ 200: 2 * buyers });
          const sales = await Promise.all(saleIds.map((id) => shop.sale(id)));
          expect(sales.reduce((sum, { sold }) => sum + sold, 0)).toBe(buyers);
          for (const id of saleIds) expect([await old.audit(id), await shop.audit(id)]).toEqual([SOUND, SOUND]);
          await old.daemon.stop('SIGTERM');
          await expect(old.daemon.start()).rejects.toThrow('A newer Doorbuster');
        });
      });
    });
  });
}
