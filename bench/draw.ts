import { printTable } from '../src/cli/output.js';
import { sleep, until } from '../test/support/wait.js';
import { check, newCrowd, peakMegabytes, rateOf, sendLoad } from './load.js';
import type { SetUp } from './set-ups.js';

const [ENTRIES, STOCK] = [100_000, 1000];

async function measure({ name, shop }: SetUp) {
  const saleId = await shop.createSale({
    stock: STOCK,
    allocation: 'draw',
    startsAt: new Date(Date.now() + 600_000).toISOString(),
  });
  let rate = 0;
  while ((await shop.sale(saleId)).inLine < ENTRIES)
    rate = rateOf(await sendLoad(`${shop.url}/v1/sales/${saleId}/line`, newCrowd(60_000), 2));
  await sleep(500);
  const { inLine } = await shop.sale(saleId);
  const from = performance.now();
  await shop.admin('PATCH', `/sales/${saleId}`, { startsAt: '2020-01-01T00:00:00Z' });
  await until(async () => (await shop.sale(saleId)).held === STOCK, 120_000);
  const row = [name, rate, inLine, ((performance.now() - from) / 1000).toFixed(1), peakMegabytes(shop.daemon.pid)];
  check((await shop.audit(saleId)).ok, 'the audit failed');
  return row;
}

export async function draw(setUps: SetUp[]): Promise<void> {
  const rows = [];
  for (const setUp of setUps) rows.push(await measure(setUp));
  printTable([['SET-UP', 'ENTRIES A SECOND', 'ENTRIES', `SECONDS TO DRAW AND SERVE ${STOCK}`, 'PEAK MB'], ...rows]);
}
