import { request } from 'undici';
import { printTable } from '../src/cli/output.js';
import { createClient, searchAllOrders } from '../src/client/index.js';
import { ADMIN_TOKEN } from '../test/support/client.js';
import { exportedLines } from './growth.js';
import { fillLedger } from './large-ledger.js';
import { check, peakMegabytes } from './load.js';
import type { SetUp } from './set-ups.js';

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const from = performance.now();
  return [await work(), performance.now() - from];
}

async function exportedBytes(url: string): Promise<number> {
  let size = 0;
  for await (const bytes of (await request(url, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })).body)
    size += bytes.length;
  return size;
}

async function measure(setUp: SetUp): Promise<(string | number)[]> {
  const { shop, name } = setUp;
  const { rows } = await fillLedger(setUp);
  // It clears the peak of memory.
  await shop.daemon.stop();
  const [, startMs] = await timed(() => shop.daemon.start());
  const beforeMb = peakMegabytes(shop.daemon.pid);
  const exports: string[] = [];
  for (const kind of ['orders', 'payments', 'refunds']) {
    const [lines, ms] = await timed(() => exportedLines(`${shop.url}/v1/admin/${kind}.csv`));
    check(lines === rows + 1, `the export lacks ${kind}`);
    exports.push((ms / 1000).toFixed(0));
  }
  const [bytes, workbookMs] = await timed(() => exportedBytes(`${shop.url}/v1/admin/orders.xlsx`));
  check(bytes > rows * 20, 'the workbook is too small');
  exports.push((workbookMs / 1000).toFixed(0));
  const [, searchMs] = await timed(async () => {
    for await (const { items } of searchAllOrders(createClient({ url: shop.url, token: ADMIN_TOKEN }), {
      text: 'nobody',
    }))
      check(items.length === 0, 'the search found someone');
  });
  const [totals, totalsMs] = await timed(() => shop.admin('GET', '/totals?from=2020-01-01T00:00:00Z'));
  check(totals.body.items?.[0].payments === rows, 'the totals are wrong');
  const midway = new Date(Date.parse((await shop.all('/sales'))[0].createdAt) + 30_000).toISOString();
  const paths = ['orders', 'payments', 'refunds'].flatMap((kind) =>
    [`from=${midway}`, 'reference=none'].map((query) => `/${kind}?${query}`),
  );
  let slowestMs = 0;
  for (const path of [...paths, '/refunds?status=due&status=failed', '/payments?disputed=true'])
    slowestMs = Math.max(slowestMs, (await timed(() => shop.admin('GET', path)))[1]);
  const memory = `${beforeMb} to ${peakMegabytes(shop.daemon.pid)}`;
  return [name, rows, exports.join(', '), memory, ...[totalsMs, searchMs, slowestMs, startMs].map(Math.round)];
}

/** Lists, totals and exports over a million orders, each with a payment and a refund. */
export async function finance(setUps: SetUp[]): Promise<void> {
  const rows = [];
  for (const setUp of setUps) rows.push(await measure(setUp).finally(setUp.stop));
  printTable([
    ['SET-UP', 'ROWS', 'EXPORTS, S', 'PEAK MB', 'TOTALS, MS', 'SEARCH, MS', 'SLOWEST PAGE, MS', 'START, MS'],
    ...rows,
  ]);
}
