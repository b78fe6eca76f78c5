import { afterEach, describe, expect, it } from 'vitest';
import { inParallel } from '../../src/cli/rehearsal/crowd.js';
import { anyDatabase, canScaleOut, hasRedis, onEachSqlServer, useRedis } from '../support/backends.js';
import { type Client, type Reply, SOUND, tally, times } from '../support/client.js';
import { type Instance, startInstance } from '../support/instance.js';
import { sleep, until } from '../support/wait.js';

let instances: Instance[] = [];
afterEach(() => Promise.all(instances.splice(0).map(({ daemon }) => daemon.stop())));

async function start(...argsOfEach: string[][]): Promise<[Instance, ...Instance[]]> {
  instances = await Promise.all(argsOfEach.map((args) => startInstance(args)));
  return instances as [Instance];
}

/** Each buyer's clicks go out at once, spread over the instances. */
async function rush(targets: Client[], saleId: string, buyers: number, clicks: number): Promise<Reply[]> {
  const replies: Reply[] = [];
  await inParallel(times(buyers, String), 100, async (buyerId, i) => {
    const click = (n: number) => (targets[(i + n) % targets.length] as Client).buy(saleId, buyerId);
    replies.push(...(await Promise.all(times(clicks, click))));
  });
  return replies;
}

/** Buyers who retry with their key until they hear yes or no, while `fault` strikes a third of the way in. */
async function rushThrough(targets: Client[], saleId: string, stock: number, fault: () => Promise<unknown>) {
  const won: Reply[] = [];
  let struck: Promise<unknown> | undefined;
  await inParallel(times(stock * 2, String), 100, async (buyerId, i) => {
    for (let turn = i; ; turn++) {
      const target = targets[turn % targets.length] as Client;
      const reply = await target.buy(saleId, buyerId, { key: 'k', prefer: 'wait=1' }).catch(() => undefined);
      if (reply?.status === 409) return;
      if (reply?.status === 200 || reply?.status === 201) {
        if (won.push(reply) === Math.floor(stock / 3)) struck = fault();
        return;
      }
      await sleep(200);
    }
  });
  await struck;
  return won;
}

async function expectSoldExactly(shop: Client, saleId: string, won: Reply[], stock: number): Promise<void> {
  const held = await shop.all(`/sales/${saleId}/orders?status=held`);
  const pairs = (orders: { id: string; buyerId: string }[]) =>
    orders.map(({ id, buyerId }) => `${id} ${buyerId}`).sort();
  expect(pairs(held)).toEqual(pairs(won.map(({ body }) => body)));
  expect([held.length, new Set(held.map(({ buyerId }) => buyerId)).size]).toEqual([stock, stock]);
  expect(await shop.sale(saleId)).toMatchObject({ available: 0, held: stock, state: 'sold_out' });
  expect(await shop.audit(saleId)).toEqual(SOUND);
}

function sellsExactly(setUp: () => Promise<[Instance, ...Instance[]]>): void {
  it('sells 100 units to 100 of 5,000 buyers who click three times', async () => {
    const [shop] = await setUp();
    const saleId = await shop.createSale({ stock: 100 });
    const replies = await rush(instances, saleId, 5000, 3);
    expect(Object.keys(tally(replies)).sort()).toEqual(['201', '409 limit_reached', '409 sold_out']);
    await expectSoldExactly(
      shop,
      saleId,
      replies.filter(({ status }) => status === 201),
      100,
    );
  });

  it('lets every buyer win when there are as many units, however often winners click again', async () => {
    const [shop] = await setUp();
    const saleId = await shop.createSale({ stock: 1000 });
    const replies = await rush(instances, saleId, 1000, 3);
    await expectSoldExactly(
      shop,
      saleId,
      replies.filter(({ status }) => status === 201),
      1000,
    );
  });

  it('keeps every yes through kill -9 in the middle of a rush, and sells out exactly', async () => {
    const [shop] = await setUp();
    const saleId = await shop.createSale({ stock: 1500 });
    const won = await rushThrough(instances, saleId, 1500, () =>
      Promise.all(instances.map(({ daemon }) => daemon.stop('SIGKILL').then(() => daemon.start()))),
    );
    await expectSoldExactly(shop, saleId, won, 1500);
  });
}

describe('one instance on SQLite', () => sellsExactly(() => start([])));

describe.skipIf(!hasRedis)('two instances on Redis', () => {
  const redis = useRedis();

  onEachSqlServer((newDatabase) => {
    async function startTwo() {
      const args = ['--redis', redis().url, '--database', await newDatabase()];
      return start(args, args);
    }
    sellsExactly(startTwo);

    it('keeps every yes through FLUSHALL in the middle of a rush, and sells out exactly', async () => {
      const [shop] = await startTwo();
      const saleId = await shop.createSale({ stock: 1500 });
      const won = await rushThrough(instances, saleId, 1500, () => redis().call('FLUSHALL'));
      await expectSoldExactly(shop, saleId, won, 1500);
    });
  });
});

describe.skipIf(!canScaleOut)('split roles', () => {
  const redis = useRedis();

  it('queues claims while no worker runs, keeps them through the death of the API, and records them later', async () => {
    const args = ['--redis', redis().url, '--database', await anyDatabase()];
    const [api] = await start([...args, '--role', 'api']);
    const saleId = await api.createSale({ stock: 1 });
    const queued = await api.buy(saleId, 'ada', { key: 'k', prefer: 'unknown' });
    expect([queued.status, queued.body.status]).toEqual([202, 'queued']);
    expect((await api.buy(saleId, 'ada', { key: 'k', prefer: 'wait=0' })).body.id).toBe(queued.body.id);
    expect((await api.buy(saleId, 'bo')).body.code).toBe('sold_out');
    await api.daemon.stop('SIGKILL');
    await api.daemon.start();
    expect((await api.as('ada', 'GET', `/v1/sales/${saleId}/orders`)).body.items).toMatchObject([{ status: 'queued' }]);

    const waiting = api.as('ada', 'GET', String(queued.headers.location), undefined, { prefer: 'wait=30' });
    const worker = await startInstance([...args, '--role', 'worker']);
    instances.push(worker);
    expect((await waiting).body).toMatchObject({ id: queued.body.id, status: 'held' });
    await until(async () => (await worker.get('/readyz')).status === 200);
    expect((await worker.get('/v1/sales')).status).toBe(404);
  });
});
