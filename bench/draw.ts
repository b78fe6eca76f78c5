import { printTable } from '../src/cli/output.js';
import { runCli } from '../test/support/instance.js';
import { sleep } from '../test/support/wait.js';
import { BUYERS_A_SECOND, check, newCrowd, peakMegabytes, sendLoad } from './load.js';
import { endlessSale } from './selling.js';
import type { SetUp } from './set-ups.js';

const [ENTRIES, STOCK] = [500_000, 10_000];
const SLICE_SECONDS = 2;

const secondsSince = (from: number) => ((performance.now() - from) / 1000).toFixed(1);

async function measure({ name, shop }: SetUp) {
  const startsAt = new Date(Date.now() + 3_600_000).toISOString();
  const saleId = await shop.createSale({ stock: STOCK, allocation: 'draw', startsAt });
  const otherId = await endlessSale(shop);
  let seconds = 0;
  while ((await shop.sale(saleId)).inLine < ENTRIES) {
    const crowd = newCrowd((BUYERS_A_SECOND * SLICE_SECONDS) / 2);
    const load = await sendLoad(`${shop.url}/v1/sales/${saleId}/line`, crowd, SLICE_SECONDS);
    check(load.refusals === 0, 'not every entry was taken');
    seconds += load.seconds;
  }
  await sleep(500);
  const { inLine } = await shop.sale(saleId);

  const startedAt = performance.now();
  await shop.admin('PATCH', `/sales/${saleId}`, { startsAt: '2020-01-01T00:00:00Z' });
  let slowestMs = 0;
  while ((await shop.sale(saleId)).held < STOCK) {
    const askedAt = performance.now();
    check(askedAt - startedAt < 300_000, 'the draw does not end');
    await shop.win(otherId, `other-${askedAt}`);
    slowestMs = Math.max(slowestMs, Math.round(performance.now() - askedAt));
    await sleep(25);
  }
  const served = secondsSince(startedAt);

  const askedAt = performance.now();
  check((await runCli(['draw', 'verify', saleId, '--url', shop.url])).code === 0, 'the draw does not check out');
  const verified = secondsSince(askedAt);
  check((await shop.audit(saleId)).ok, 'the audit failed');
  return [name, Math.round(inLine / seconds), inLine, served, slowestMs, verified, peakMegabytes(shop.daemon.pid)];
}

/** A large draw from its first entry to its audit. While it is held, one buyer after another orders in another sale. */
export async function draw(setUps: SetUp[]): Promise<void> {
  const rows = [];
  for (const setUp of setUps) {
    rows.push(await measure(setUp));
    await setUp.stop();
  }
  printTable([
    [
      'SET-UP',
      'ENTRIES A SECOND',
      'ENTRIES',
      `${STOCK} SERVED IN S`,
      'SLOWEST OTHER ORDER, MS',
      'VERIFIED IN S',
      'PEAK MB',
    ],
    ...rows,
  ]);
}
