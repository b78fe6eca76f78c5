import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { anyDatabase, canScaleOut, onEachSqlServer, useRedis } from '../support/backends.js';
import { ADMIN_TOKEN, type Json, type Reply, tally, times } from '../support/client.js';
import { freePort } from '../support/daemon.js';
import { startShop } from '../support/in-process.js';
import { runCli, startInstance } from '../support/instance.js';
import { describeWith } from '../support/needs.js';
import { findProgram, ROOT } from '../support/programs.js';
import { startProxy } from '../support/proxy.js';
import { runSql, startRedis } from '../support/servers.js';
import { sleep, until } from '../support/wait.js';

const deployFile = (name: string) => readFileSync(join(ROOT, 'deploy', name), 'utf8');
const NGINX = { name: 'nginx', apt: 'nginx', isInstalled: () => canScaleOut && findProgram('nginx') !== undefined };

describeWith(NGINX, 'behind nginx', () => {
  const redis = useRedis();

  it('serves the page, caches sales and nothing private, and fails no request in a rolling restart', async () => {
    const args = [
      '--redis',
      redis().url,
      '--database',
      await anyDatabase(),
      '--trust-proxy',
      'loopback',
      '--log-level',
      'debug',
    ];
    const instances = await Promise.all([startInstance(args), startInstance(args)]);
    const { front, nginx } = await startProxy(instances);
    onTestFinished(
      async () => void (await Promise.all([nginx.stop('SIGTERM'), ...instances.map(({ daemon }) => daemon.stop())])),
    );

    const script = /assets\/[\w-]+\.js/.exec((await front.get('/')).body)?.[0];
    expect((await front.get(`/${script}`, { 'accept-encoding': 'gzip' })).headers).toMatchObject({
      'content-encoding': 'gzip',
      'content-type': 'text/javascript',
    });
    expect([(await front.get('/admin/')).status, (await front.get('/metrics')).status]).toEqual([200, 404]);
    const saleId = await front.createSale({ stock: 1_000_000 });
    await until(async () => (await front.get(`/v1/sales/${saleId}`)).headers['x-cache'] === 'HIT');

    await front.send('POST', `/v1/sales/${saleId}/orders`, undefined, { 'x-forwarded-for': '203.0.113.7' });
    await until(() => instances.some(({ daemon }) => daemon.output.includes('"ip":"203.0.113.7"')));

    const replies: Reply[] = [];
    let isOn = true;
    const crowd = times(10, async (i) => {
      for (let n = 0; isOn; n++) replies.push(await sleep(5, await front.buy(saleId, `b${i}-${n}`)));
    });
    for (const { daemon } of instances) {
      await sleep(500);
      expect(await daemon.stop('SIGTERM')).toBe(0);
      await daemon.start();
      // nginx leaves an instance alone for its fail_timeout.
      await sleep(3100);
    }
    isOn = false;
    await Promise.all(crowd);
    expect(Object.keys(tally(replies)).filter((status) => status !== '201' && status !== '202')).toEqual([]);
    await until(async () => (await front.sale(saleId)).held === replies.length);
    const own = async (buyerId: string) =>
      (await front.as(buyerId, 'GET', `/v1/sales/${saleId}/orders`)).body.items.length;
    expect([await own('b0-0'), await own('nobody')]).toEqual([1, 0]);
  });
});

it('has Compose pass on every variable that does not describe the container itself', async () => {
  const flags = (await runCli(['serve', '--help'])).stdout.replace(/\s+/g, ' ').match(/DOORBUSTER_\w+/g) ?? [];
  const source = readFileSync(join(ROOT, 'src/server/payment-settings.ts'), 'utf8');
  const names = Array.from(source.matchAll(/(?:text|optional|certificates)\(\s*'([A-Z_]+)'/g), (match) => match[1]);
  const passed = deployFile('compose.yaml');
  const own = /_(HOST|PORT|DATA|ROLE|DEMO)$/;
  expect([flags.length > 15, names.length > 15]).toEqual([true, true]);
  expect(flags.filter((name) => !own.test(name) && !passed.includes(`${name}:`))).toEqual([]);
  expect(names.filter((name) => !new RegExp(`DOORBUSTER_(ALIPAY|WECHAT|STRIPE)_${name}:`).test(passed))).toEqual([]);
});

it('has alert rules about metrics that exist', async () => {
  const shop = await startShop();
  const { body } = await shop.get('/metrics', { authorization: `Bearer ${ADMIN_TOKEN}` });
  await shop.server.stop();
  const names = deployFile('alerts.yaml').match(/doorbuster_\w+/g) ?? [];
  expect([names.length > 5, names.filter((name) => !body.includes(name))]).toEqual([true, []]);
});

describeWith(
  { name: 'promtool', apt: 'prometheus', isInstalled: () => findProgram('promtool') !== undefined },
  'alert rules',
  () => {
    it('are valid', () =>
      expect(String(execFileSync('promtool', ['check', 'rules', join(ROOT, 'deploy/alerts.yaml')]))).toContain(
        'SUCCESS',
      ));
  },
);

describe.skipIf(!canScaleOut)('doctor', () => {
  const redis = useRedis(['--maxmemory-policy', 'allkeys-lru', '--maxmemory', '64mb']);
  async function examine(...args: string[]) {
    const { code, stdout } = await runCli(['doctor', '--json', ...args]);
    const findings: Json[] = JSON.parse(stdout).findings;
    for (const { level, advice } of findings) expect(advice === null).toBe(level === 'ok');
    return { code, stdout, levels: Object.fromEntries(findings.map(({ check, level }) => [check, level])) };
  }

  onEachSqlServer((newDatabase) => {
    it('tells a schema that is missing, current or newer, and migrates nothing', async () => {
      const database = await newDatabase();
      for (const _ of [1, 2])
        expect(await examine('--database', database)).toMatchObject({
          code: 0,
          levels: { Schema: 'warn', 'Database clock': 'ok' },
        });
      await (await startShop({ database })).server.stop();
      expect((await examine('--database', database)).levels.Schema).toBe('ok');
      await runSql(database, "insert into doorbuster_migrations values ('999-future')");
      if (database.startsWith('postgres'))
        await runSql(database, `alter database ${new URL(database).pathname.slice(1)} set synchronous_commit = off`);
      const durability = database.startsWith('postgres')
        ? { synchronous_commit: 'fail' }
        : { innodb_flush_log_at_trx_commit: 'ok' };
      expect(await examine('--database', database)).toMatchObject({
        code: 1,
        levels: { Schema: 'fail', ...durability },
      });
    });
  });

  it('takes volatile-lru, runs the scripts, leaves no key behind, and finds a server that refuses one', async () => {
    const own = await startRedis(['--maxmemory-policy', 'volatile-lru']);
    onTestFinished(async () => void (await own.stop()));
    expect((await examine('--redis', own.url)).levels).toMatchObject({
      'Redis version and eviction': 'ok',
      'Redis scripts': 'ok',
    });
    expect(await own.call('info', 'keyspace')).toMatch(/keys=(\d+),expires=\1,/);
    await own.call('acl', 'setuser', 'default', '-xadd');
    expect(await examine('--redis', own.url)).toMatchObject({ code: 1, levels: { 'Redis scripts': 'fail' } });
  });

  it('finds what is wrong with Redis, and a database that is away, without showing its password', async () => {
    const { code, stdout, levels } = await examine(
      '--redis',
      redis().url,
      '--database',
      `mysql://a:hunter2@127.0.0.1:${await freePort()}/b`,
    );
    expect(levels).toMatchObject({
      'Redis version and eviction': 'fail',
      'Redis memory': 'warn',
      'Redis persistence': 'warn',
      Database: 'fail',
    });
    expect([code, stdout.includes('hunter2'), 'Open-file limit' in levels]).toEqual([1, false, true]);
  });
});
