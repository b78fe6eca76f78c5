import { Webhook } from 'standardwebhooks';
import { describe, expect, it, onTestFinished } from 'vitest';
import { afterFailure, type Destination } from '../../src/domain/destination.js';
import { objectToUrl } from '../../src/events/addresses.js';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { type Client, CNY, type Json, verdict } from '../support/client.js';
import { freePort } from '../support/daemon.js';
import { countIds, expectAllInOrder, steadyCrowd, wholeFeed } from '../support/events.js';
import { useShop } from '../support/in-process.js';
import { runCli, startInstance } from '../support/instance.js';
import { until } from '../support/wait.js';
import { type Incoming, type Outgoing, startWebServer } from '../support/web-server.js';

const verify = (secret: string, { body, headers }: Incoming): Json =>
  new Webhook(secret).verify(body, headers as Record<string, string>);

/** A receiver with a webhook of its own. */
async function receiver(
  shop: Client,
  answer: (count: number) => Outgoing | Promise<Outgoing> = () => ({ status: 204 }),
  types?: string[],
) {
  const requests: (Incoming & { at: number })[] = [];
  const server = await startWebServer((request) => answer(requests.push({ ...request, at: performance.now() })));
  const { id, secret } = (await shop.admin('POST', '/webhooks', { url: `${server.url}/hook`, types })).body;
  onTestFinished(async () => void (await shop.admin('DELETE', `/webhooks/${id}`).then(server.close)));
  const read = async () => (await shop.admin('GET', `/webhooks/${id}`)).body;
  const typesSent = () => requests.map((request) => verify(secret, request).type);
  return { id, secret, requests, read, typesSent, url: server.url };
}

describe('webhooks', () => {
  const shop = useShop();

  it('sends what happens after it was added, filtered by type, and replays from a chosen event', async () => {
    const saleId = await shop().createSale({ price: CNY(0) });
    await shop().win(saleId, 'early');
    const hook = await receiver(shop(), undefined, ['order.confirmed']);
    await shop().admin('POST', `/sales/${saleId}/stock`, { delta: 1 });
    await shop().win(saleId, '张伟');
    await until(async () => hook.requests.length === 1 && (await hook.read()).lag === 0);
    const [, early, , late] = (await wholeFeed(shop())).slice(-4);
    expect([verify(hook.secret, hook.requests[0] as Incoming), hook.requests[0]?.headers['webhook-id']]).toEqual([
      late,
      late.id,
    ]);
    expect(JSON.stringify(await shop().all('/webhooks'))).not.toContain('whsec_');

    expect((await runCli(['webhook', 'replay', hook.id, '--from', early.id, '--url', shop().url])).code).toBe(0);
    await until(() => hook.requests.length === 3);
    expect(hook.requests.map(({ headers }) => headers['webhook-id'])).toEqual([late.id, early.id, late.id]);
  });

  it('signs with both secrets after a rotation', async () => {
    const hook = await receiver(shop());
    const { secret } = JSON.parse((await runCli(['webhook', 'rotate', hook.id, '--json', '--url', shop().url])).stdout);
    await shop().createSale();
    const request = await until(() => hook.requests[0]);
    expect([secret === hook.secret, verify(secret, request).type, verify(hook.secret, request).type]).toEqual([
      false,
      'sale.created',
      'sale.created',
    ]);
  });

  it('follows no redirect, heeds Retry-After, and sends nothing past a failed event', async () => {
    const replies: Outgoing[] = [
      { status: 307, headers: { location: '/elsewhere' } },
      { status: 429, headers: { 'retry-after': '3' } },
    ];
    const hook = await receiver(shop(), (count) => replies[count - 1] ?? { status: 200, body: 'x'.repeat(5_000_000) });
    await shop().win(await shop().createSale(), 'ada');
    await until(async () => hook.requests.length === 4 && (await hook.read()).lag === 0);
    expect(hook.typesSent()).toEqual(['sale.created', 'sale.created', 'sale.created', 'order.held']);
    expect(new Set(hook.requests.map(({ path }) => path))).toEqual(new Set(['/hook']));
    expect((hook.requests[2]?.at ?? 0) - (hook.requests[1]?.at ?? 0)).toBeGreaterThan(2900);
    expect(await hook.read()).toMatchObject({ status: 'active', lastError: { message: 'It answered 429' } });
  });

  it('is not held up by a silent endpoint, and keeps the place of one that is gone', async () => {
    const silent = await receiver(shop(), () => new Promise(() => {}));
    const gone = await receiver(shop(), (count) => ({ status: count === 1 ? 410 : 200 }));
    await shop().win(await shop().createSale(), 'ada');
    await until(async () => (await gone.read()).status === 'disabled');
    await shop().admin('PATCH', `/webhooks/${gone.id}`, { paused: false });
    await until(() => gone.requests.length === 3);
    expect([gone.typesSent(), (await silent.read()).lag]).toEqual([['sale.created', 'sale.created', 'order.held'], 2]);
    expect((await until(async () => (await silent.read()).lastError, 60_000)).message).toContain(
      'no answer within 15 seconds',
    );
    expect(await shop().metric(`doorbuster_delivery_lag_events{destination="${silent.id}",status="failing"}`)).toBe(2);
  });

  it('refuses a bad URL or type, and an unknown webhook', async () => {
    for (const body of [
      { url: 'ftp://127.0.0.1' },
      { url: 'http://a:b@127.0.0.1' },
      { url: shop().url, types: ['order.sold'] },
      { url: shop().url, types: [] },
    ]) {
      expect(verdict(await shop().admin('POST', '/webhooks', body))).toBe('400 invalid_request');
    }
    expect(verdict(await shop().admin('DELETE', '/webhooks/none'))).toBe('404 not_found');
  });
});

it('objects to link-local addresses in any spelling', () => {
  for (const host of ['169.254.1.1', '0xa9fe0101', '[::ffff:169.254.1.1]', '[fe80::1]'])
    expect(objectToUrl(`http://${host}/`)).toContain('link-local');
  expect(objectToUrl('http://10.0.0.5:8080/hook')).toBeUndefined();
});

it('tries a webhook for a day, with pauses that grow to an hour', () => {
  const webhook = { kind: 'webhook', status: 'active', failingSince: null } as Destination;
  const tries = [0];
  while (Object.assign(webhook, afterFailure(webhook, { message: '' }, tries.at(-1) ?? 0, 0)).status === 'active')
    tries.push(webhook.retryAt ?? 0);
  const pauses = tries.slice(1).map((at, i) => (at - (tries[i] ?? 0)) / 1000);
  expect([pauses.slice(0, 5), Math.max(...pauses), Math.floor((tries.at(-1) ?? 0) / 3_600_000)]).toEqual([
    [1, 1, 2, 4, 8],
    3600,
    24,
  ]);
});

describe.skipIf(!canScaleOut)('with two workers', () => {
  const redis = useRedis();

  it('delivers everything in order, one worker at a time, through a dead worker and a dead receiver', async () => {
    const args = ['--redis', redis().url, '--database', await anyDatabase()];
    const [api, first] = await Promise.all([
      startInstance([...args, '--role', 'api']),
      startInstance([...args, '--role', 'worker']),
    ]);
    const received: Json[] = [];
    const port = await freePort();
    const { secret } = (await api.admin('POST', '/webhooks', { url: `http://127.0.0.1:${port}` })).body;
    const listen = () => startWebServer((request) => ({ status: received.push(verify(secret, request)) && 200 }), port);
    let server = await listen();
    const saleIds = [await api.createSale({ stock: 100_000 }), await api.createSale({ stock: 100_000 })];
    await until(() => received.length === 2);
    const second = await startInstance([...args, '--role', 'worker']);
    onTestFinished(
      async () => void (await Promise.all([api, first, second].map(({ daemon }) => daemon.stop())).then(server.close)),
    );

    const stop = steadyCrowd(api, saleIds, 20);
    await until(() => received.length > 100);
    expect(countIds(received)).toBe(received.length);
    await first.daemon.stop('SIGKILL');
    const atDeath = countIds(received);
    await until(() => countIds(received) > atDeath + 50, 60_000);
    await server.close();
    await until(async () => (await api.all('/webhooks'))[0].status === 'failing');
    server = await listen();
    await stop();
    const feed = await wholeFeed(api);
    await until(() => countIds(received) >= feed.length, 60_000);
    expectAllInOrder(received, feed);
  });
});
