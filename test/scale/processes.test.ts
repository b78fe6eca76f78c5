import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { SOUND, tally, times } from '../support/client.js';
import { runCli, startInstance } from '../support/instance.js';
import { until } from '../support/wait.js';

it('refuses several workers without Redis', async () => {
  expect(await runCli(['serve', '--workers', '2'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs --redis'),
  });
});

describe.skipIf(!canScaleOut || process.platform !== 'linux')('--workers', () => {
  const redis = useRedis();

  it('sells from one port, counts for all, replaces a process that dies, and drains', async () => {
    const args = ['--redis', redis().url, '--database', await anyDatabase(), '--workers', '2'];
    const shop = await startInstance(args);
    onTestFinished(async () => void (await shop.daemon.stop()));
    const { pid } = shop.daemon;
    const children = () => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ').map(Number);
    const saleId = await shop.createSale({ stock: 50 });
    expect(tally(await Promise.all(times(200, (i) => shop.buy(saleId, `b${i}`))))).toEqual({
      201: 50,
      '409 sold_out': 150,
    });
    expect(await shop.metric('doorbuster_purchase_answers_total{answer="placed"}')).toBe(50);
    expect(await shop.metric(`doorbuster_sale_units{sale="${saleId}",kind="held"}`)).toBe(50);

    const taken = await runCli(['serve', '--port', new URL(shop.url).port, ...args]);
    expect([taken.code, taken.stderr.match(/is in use/g)?.length]).toEqual([1, 1]);

    const [victim = Number.NaN] = children();
    process.kill(victim, 'SIGKILL');
    await until(() => children().length === 2 && !children().includes(victim));
    expect(await until(() => shop.audit(saleId))).toEqual(SOUND);
    expect(await shop.daemon.stop('SIGTERM')).toBe(0);
  });
});
