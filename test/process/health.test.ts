import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Readiness } from '../../src/engine/readiness.js';
import { startShop } from '../support/in-process.js';
import { startInstance } from '../support/instance.js';
import { findProgram } from '../support/programs.js';
import { until } from '../support/wait.js';

describe.skipIf(!findProgram('prlimit'))('with a disk that takes no more', () => {
  it('is not ready, and is again once its queued purchase is stored', async () => {
    const shop = await startInstance();
    onTestFinished(async () => void (await shop.daemon.stop()));
    const saleId = await shop.createSale();
    const limitFiles = (bytes: number | string) =>
      execFileSync('prlimit', ['--pid', String(shop.daemon.pid), `--fsize=${bytes}:`]);
    limitFiles(statSync(join(shop.cwd, 'doorbuster-data/doorbuster.db-wal')).size);
    const { status, body } = await shop.buy(saleId, 'ada', { prefer: 'wait=1' });
    expect([status, (await shop.get('/readyz')).body.detail]).toEqual([202, expect.stringContaining('disk is full')]);
    limitFiles('unlimited');
    await until(async () => (await shop.order(body.id)).status === 'held');
    expect((await shop.get('/readyz')).status).toBe(200);
  });
});

it("counts a server's silence, and not the time for which it was busy itself", async () => {
  const [clock, catalog] = [{ heardAt: 0 }, { readAt: 0 }];
  const readiness = new Readiness({ clock, catalog, monitor: {} } as never);
  const tick = async (count: number) => {
    for (let i = 0; i < count; i++) await readiness.tick();
    return readiness.trouble;
  };
  const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
  onTestFinished(() => later.mockRestore());
  expect([await tick(3), await tick(20)]).toEqual([undefined, 'Redis is not answering.']);
  clock.heardAt++;
  expect(await tick(1)).toBe('The database is not answering.');
  readiness.committed();
  expect(readiness.trouble).toBeUndefined();
});

it('keeps the last value of a gauge that cannot be read, and counts that', async () => {
  const shop = await startShop();
  onTestFinished(() => shop.server.stop());
  vi.spyOn(shop.server.engine.ledger.errands, 'refundsOwed')
    .mockResolvedValueOnce([{ provider: 'stripe', due: 2, stuck: 1 }])
    .mockRejectedValue(new Error('away'));
  for (const _ of [1, 2]) expect(await shop.metric('doorbuster_refunds{provider="stripe",kind="stuck"}')).toBe(1);
  expect(await shop.metric('doorbuster_gauge_failures_total{gauge="doorbuster_refunds"}')).toBeGreaterThan(0);
});
