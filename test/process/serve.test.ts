import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished } from 'vitest';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { ADMIN_TOKEN, JWT_SECRET, SOUND, times, tokenOf, verdict } from '../support/client.js';
import { freePort, tempFolder } from '../support/daemon.js';
import { type Env, type Instance, NO_SECRETS, runCli, startInstance } from '../support/instance.js';
import { findPostgres } from '../support/programs.js';
import { startPostgres, startRedis } from '../support/servers.js';
import { until } from '../support/wait.js';

const started: Instance[] = [];
afterEach(() => Promise.all(started.splice(0).map(({ daemon }) => daemon.stop())));

async function start(args?: string[], env?: Env): Promise<Instance> {
  started.push(await startInstance(args, env));
  return started.at(-1) as Instance;
}

async function expectNoStart(args: string[], cause: RegExp, env?: Env, cwd?: string): Promise<void> {
  const { code, stdout, stderr } = await runCli(['serve', '--port', '0', ...args], env, cwd);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
  expect(stderr).not.toMatch(/hunter2|\n\s+at /);
}

describe('a start that cannot work ends with its cause', () => {
  it.each<[string[], RegExp, Env?]>([
    [['--role', 'api'], /needs --redis/],
    [['--redis', 'redis://127.0.0.1:1'], /--database, DOORBUSTER_ADMIN_TOKEN, DOORBUSTER_JWT_SECRET/, NO_SECRETS],
    [['--database', 'oracle://me:hunter2@127.0.0.1/x'], /mysql:\/\/ or postgres:\/\//],
    [['--jwks-url', 'http://127.0.0.1:1/keys'], /--jwt-issuer and --jwt-audience/],
    [['--demo', '--database', 'mysql://127.0.0.1:1/x'], /--demo/],
    [['--buyer-rate', 'many'], /whole number/],
    [[], /32 bytes/, { DOORBUSTER_JWT_SECRET: 'hunter2' }],
    [[], /true or false/, { DOORBUSTER_DEMO: 'perhaps' }],
    [[], /DOORBUSTER_JWT_SECRET_FILE: cannot read/, { ...NO_SECRETS, DOORBUSTER_JWT_SECRET_FILE: 'missing' }],
  ])('%j: %s', (args, cause, env = {}) => expectNoStart(args, cause, env));

  it.each(['mysql', 'postgres'])('an unreachable %s', async (scheme) => {
    await expectNoStart(
      ['--database', `${scheme}://me:hunter2@127.0.0.1:${await freePort()}/x`],
      /database at .*ECONNREFUSED/,
    );
  });

  it('a port in use, and a second server on one data folder', async () => {
    const { url, cwd } = await start();
    await expectNoStart(['--port', new URL(url).port], /Port \d+ .* is in use/);
    await expectNoStart([], /Another Doorbuster server is using the data folder/, {}, cwd);
  });

  describe.skipIf(!canScaleOut)('with Redis', () => {
    const evicting = useRedis(['--maxmemory-policy', 'allkeys-lru', '--requirepass', 'right']);

    it('unreachable, refusing the password, or set to evict', async () => {
      const database = ['--database', await anyDatabase()];
      const at = (password: string, port: number) => [...database, '--redis', `redis://:${password}@127.0.0.1:${port}`];
      await expectNoStart(at('hunter2', await freePort()), /Redis at .*ECONNREFUSED/);
      await expectNoStart(at('hunter2', evicting().port), /Redis at .*WRONGPASS/);
      await expectNoStart(at('right', evicting().port), /allkeys-lru.*noeviction/);
    });
  });
});

describe('the embedded server', () => {
  it('keeps its data and generated secrets to its owner, and across restarts', async () => {
    const shop = await start([], NO_SECRETS);
    const data = join(shop.cwd, 'doorbuster-data');
    const cli = (...args: string[]) => runCli([...args, '--url', shop.url], NO_SECRETS, shop.cwd);
    await cli('sale', 'create', '--id', 'tea', '--title', 'Tea', '--stock', '1', '--price', '1', '--currency', 'CNY');
    const headers = { authorization: `Bearer ${(await cli('token', 'ada')).stdout.trim()}`, prefer: 'wait=20' };
    const order = await shop.send('POST', '/v1/sales/tea/orders', undefined, headers);
    const open = ['.', ...readdirSync(data)].filter((name) => statSync(join(data, name)).mode & 0o077);
    expect([order.status, open]).toEqual([201, []]);

    await shop.daemon.stop('SIGKILL');
    await shop.daemon.start();
    expect((await shop.get(String(order.headers.location), headers)).body).toEqual(order.body);
    for (const file of ['admin-token', 'jwt-secret']) {
      expect(shop.daemon.output).not.toContain(readFileSync(join(data, file), 'utf8').trim());
    }
  });

  it('takes settings from variables, and secrets from files as editors save them', async () => {
    const file = join(tempFolder(), 'token');
    writeFileSync(file, `\uFEFF${ADMIN_TOKEN}\r\n`);
    const env = {
      DOORBUSTER_ADMIN_TOKEN: '',
      DOORBUSTER_ADMIN_TOKEN_FILE: file,
      DOORBUSTER_DEMO: 'false',
      DOORBUSTER_REDIS: '',
    };
    expect((await (await start([], env)).admin('GET', '/sales')).body.items).toEqual([]);
    writeFileSync(file, `\uFEFF${ADMIN_TOKEN}`, 'utf16le');
    await expectNoStart([], /UTF-8/, env);
  });

  it('answers what is under way on SIGTERM, records what it had queued, and logs no purchase', async () => {
    const shop = await start();
    const saleId = await shop.createSale({ stock: 10_000 });
    const taken: string[] = [];
    let exit: Promise<number | null> | undefined;
    const buyUntilClosed = async (lane: number) => {
      for (let i = 0; ; i++) {
        const reply = await shop
          .buy(saleId, `${lane}-${i}`, { prefer: lane % 2 ? 'wait=20' : 'respond-async' })
          .catch(() => undefined);
        if (!reply) return;
        expect([201, 202]).toContain(reply.status);
        if (taken.push(reply.body.id) === 500) exit = shop.daemon.stop('SIGTERM');
      }
    };
    await Promise.all(times(40, buyUntilClosed));
    expect(await exit).toBe(0);
    expect(
      shop.daemon.output
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).msg),
    ).toEqual(['listening', 'draining', 'stopped']);

    await shop.daemon.start();
    expect((await shop.all(`/sales/${saleId}/orders`)).map(({ id }) => id).sort()).toEqual(taken.sort());
  });

  it('runs a demo whose data and sign-ins are of no use to a real server', async () => {
    const demo = await start(['--demo']);
    await until(() => demo.daemon.output.includes('doorbuster rehearse'));
    const { token } = (await demo.send('POST', '/v1/demo/sign-in', { name: 'ada' })).body;
    const headers = { authorization: `Bearer ${token}`, prefer: 'wait=20' };
    expect((await demo.send('POST', '/v1/sales/sneakers/orders', undefined, headers)).body.buyerId).toBe('ada');

    const { stdout } = await runCli(['doctor', '--json', '--demo', '--data', join(demo.cwd, 'doorbuster-data')]);
    expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ check: 'Schema', level: 'ok' }));

    const real = await start(['--data', join(demo.cwd, 'doorbuster-data')]);
    expect((await real.get('/v1/sales')).body.items).toEqual([]);
    expect(verdict(await real.get('/v1/orders', headers))).toBe('401 unauthorized');
  });
});

describe.skipIf(!canScaleOut || !findPostgres())('an outage while selling', () => {
  it('of Redis or the database gives quick answers, ends by itself, and puts no secret in the log', async () => {
    const [redis, postgres] = await Promise.all([startRedis(['--requirepass', 'hunter2']), startPostgres()]);
    onTestFinished(() => Promise.all([redis.stop(), postgres.stop()]).then(() => {}));
    const withPassword = (url: string) => Object.assign(new URL(url), { password: 'hunter2' }).href;
    const shop = await start([
      '--redis',
      withPassword(redis.url),
      '--database',
      withPassword(postgres.url),
      '--log-level',
      'debug',
    ]);
    const saleId = await shop.createSale();
    const first = await shop.win(saleId, 'ada', { key: 'k' });

    await redis.stop();
    const refused = await shop.buy(saleId, 'bo', { key: 'k' });
    expect([verdict(refused), refused.headers['retry-after']]).toEqual(['503 unavailable', '1']);
    expect((await shop.buy(saleId, 'ada', { key: 'k' })).body.id).toBe(first.id);
    expect(verdict(await shop.as('ada', 'GET', `/v1/sales/${saleId}/orders/${first.id}`))).toBe('200');
    await until(async () => (await shop.get('/readyz')).body.detail?.includes('Redis'));
    await redis.daemon.start();
    await until(async () => (await shop.buy(saleId, 'bo', { key: 'k' })).body.status === 'held');

    await postgres.stop();
    const queued = await shop.buy(saleId, 'cy', { prefer: 'wait=1' });
    expect([queued.status, (await shop.as('cy', 'GET', String(queued.headers.location))).body.status]).toEqual([
      202,
      'queued',
    ]);
    expect([verdict(await shop.admin('GET', '/sales')), verdict(await shop.get(`/v1/sales/${saleId}`))]).toEqual([
      '503 unavailable',
      '200',
    ]);
    await until(async () => (await shop.get('/readyz')).body.detail?.includes('database'));
    await postgres.daemon.start();
    await until(async () => (await shop.order(queued.body.id)).status === 'held');
    await until(async () => (await shop.get('/readyz')).status === 200);

    expect(await shop.audit(saleId)).toEqual(SOUND);
    expect(shop.daemon.output).toMatch(/"level":"error"/);
    for (const secret of ['hunter2', ADMIN_TOKEN, JWT_SECRET, tokenOf('ada').slice(0, 40)])
      expect(shop.daemon.output).not.toContain(secret);
  });
});
