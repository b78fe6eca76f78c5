import { request } from 'undici';
import { printTable } from '../src/cli/output.js';
import { ADMIN_TOKEN } from '../test/support/client.js';
import { sleep, until } from '../test/support/wait.js';
import { BUYERS_A_SECOND, check, median, newCrowd, peakMegabytes, rateOf } from './load.js';
import { atFullSpeed, endlessSale, placeOrders } from './selling.js';
import type { SetUp } from './set-ups.js';

const SLICE_SECONDS = 2;
/** More would take the small sale far past its size. */
const ROUNDS = 3;

export async function exportedLines(url: string): Promise<number> {
  let lines = 0;
  for await (const bytes of (await request(url, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })).body) {
    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  }
  return lines;
}

async function growingSale(shop: SetUp['shop']) {
  const saleId = await endlessSale(shop);
  const held = async (): Promise<number> => (await shop.sale(saleId)).held;
  const slice = async (seconds = SLICE_SECONDS) =>
    rateOf(await placeOrders(shop, saleId, atFullSpeed(newCrowd((BUYERS_A_SECOND * seconds) / 2), seconds, true)));
  async function growTo(orders: number): Promise<void> {
    while ((await held()) < orders) await slice(orders - (await held()) > 200_000 ? 10 : SLICE_SECONDS);
  }
  return { saleId, held, slice, growTo };
}

/** The two take turns, since a shared machine's speed can change by a third in the time that the large one takes to grow. */
async function ratesBeside(large: () => Promise<number>, other: SetUp): Promise<{ early: number; late: number }> {
  try {
    const small = await growingSale(other.shop);
    await small.growTo(100_000);
    const [early, late]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      late.push(await large());
      early.push(await small.slice());
    }
    return { early: median(early), late: median(late) };
  } finally {
    await other.stop();
  }
}

async function measure({ name, shop, servers, another }: SetUp) {
  const { saleId, held, slice, growTo } = await growingSale(shop);
  await growTo(1_000_000);
  const { early, late } = await ratesBeside(slice, await another());
  const sellingMb = peakMegabytes(shop.daemon.pid);
  const askedAt = performance.now();
  check((await shop.audit(saleId)).ok, 'the audit failed');
  const audited = `${((performance.now() - askedAt) / 1000).toFixed(0)} s, ${peakMegabytes(shop.daemon.pid)} MB`;

  // Embedded, the gate is lost with its process. On Redis the restart only clears the peak of memory.
  await shop.daemon.stop('SIGKILL');
  if (servers) await shop.daemon.start();
  const wipedAt = performance.now();
  await (servers ? servers.redis.call('flushall') : shop.daemon.start());
  await until(async () => (await sleep(100, await shop.buy(saleId, 'after-the-wipe'))).status === 201, 300_000);
  const rebuiltAt = performance.now();
  const beforeMb = peakMegabytes(shop.daemon.pid);
  check(
    (await exportedLines(`${shop.url}/v1/admin/sales/${saleId}/orders.csv`)) === (await held()) + 1,
    'the export lacks orders',
  );
  const exported = `${((performance.now() - rebuiltAt) / 1000).toFixed(0)} s, ${beforeMb} to ${peakMegabytes(shop.daemon.pid)} MB`;
  const redisMb =
    servers &&
    Math.round(Number(/used_memory:(\d+)/.exec(String(await servers.redis.call('info', 'memory')))?.[1]) / 2 ** 20);
  return [
    name,
    early,
    late,
    (late / early).toFixed(2),
    sellingMb,
    redisMb,
    ((rebuiltAt - wipedAt) / 1000).toFixed(1),
    exported,
    audited,
  ];
}

/** One sale that grows to a million orders with keys, which is audited, loses its gate, and is exported. */
export async function growth(setUps: SetUp[]): Promise<void> {
  const rows = [];
  for (const setUp of setUps) {
    rows.push(await measure(setUp));
    await setUp.stop();
  }
  printTable([
    [
      'SET-UP',
      'A SECOND AT 100,000',
      'AT 1,000,000',
      'RATIO',
      'PEAK MB',
      'REDIS MB',
      'REBUILT IN S',
      'EXPORT',
      'AUDIT',
    ],
    ...rows,
  ]);
}
