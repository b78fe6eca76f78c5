import { Client as Connection } from 'undici';
import { printTable } from '../src/cli/output.js';
import { type Client, times } from '../test/support/client.js';
import { sleep } from '../test/support/wait.js';
import { check, cpuSeconds, newCrowd, peakMegabytes, rateOf, sendLoad } from './load.js';
import { measureRefusals } from './selling.js';
import type { SetUp } from './set-ups.js';

const [CONNECTIONS, BUYERS, SALES, IDLE_SECONDS] = [10_000, 1_000_000, 2000, 10];

/** On a new connection each time, as a balancer asks. */
async function slowestHealthCheck({ url }: Client, until: Promise<unknown>): Promise<number> {
  let [isOver, slowestMs] = [false, 0];
  const end = () => {
    isOver = true;
  };
  until.then(end, end);
  while (!isOver) {
    const [connection, askedAt] = [new Connection(url), performance.now()];
    check((await connection.request({ method: 'GET', path: '/readyz' })).statusCode === 200, 'a health check failed');
    slowestMs = Math.max(slowestMs, performance.now() - askedAt);
    await sleep(500, await connection.destroy());
  }
  return Math.round(slowestMs);
}

async function refuseAMillion({ shop }: SetUp, crowd: string) {
  // Each has a key, so each has its token checked and reaches the gate.
  const refuse = (seconds: number) => measureRefusals(shop, (url) => sendLoad(url, crowd, seconds, true, CONNECTIONS));
  const trial = await refuse(5);
  const refusing = refuse(Math.ceil((1.1 * BUYERS) / rateOf(trial)));
  const [load, healthMs] = await Promise.all([refusing, slowestHealthCheck(shop, refusing)]);
  check(load.answers >= BUYERS, 'fewer than a million buyers came');
  return [rateOf(load), Math.round(load.p99Ms), healthMs, peakMegabytes(shop.daemon.pid)];
}

async function idlePercent({ shop }: SetUp): Promise<string> {
  const file = ['title,stock,price,currency', ...times(SALES / 2, () => 'Idle,100,1,CNY')].join('\n');
  for (const _ of [1, 2])
    check((await shop.admin('POST', '/sales/import', file)).status === 201, 'the sales were not made');
  await sleep(6000);
  const before = cpuSeconds(shop.daemon.pid);
  await sleep(IDLE_SECONDS * 1000);
  return ((100 * (cpuSeconds(shop.daemon.pid) - before)) / IDLE_SECONDS).toFixed(1);
}

export async function crowds(setUps: SetUp[]): Promise<void> {
  const crowd = newCrowd(BUYERS);
  const rows = [];
  for (const setUp of setUps) {
    rows.push([setUp.name, ...(await refuseAMillion(setUp, crowd)), await idlePercent(setUp)]);
    await setUp.stop();
  }
  printTable([
    [
      'SET-UP',
      `REFUSED A SECOND ON ${CONNECTIONS} CONNECTIONS`,
      'P99 MS',
      'SLOWEST /readyz MS',
      'PEAK MB',
      `% OF A CORE FOR ${SALES} IDLE SALES`,
    ],
    ...rows,
  ]);
}
