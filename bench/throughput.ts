import { join } from 'node:path';
import { printTable } from '../src/cli/output.js';
import type { Client } from '../test/support/client.js';
import { Daemon, freePort } from '../test/support/daemon.js';
import { sleep, until } from '../test/support/wait.js';
import { CONNECTIONS, check, type Load, median, newCrowd, peakMegabytes, sendLoad } from './load.js';
import type { SetUp } from './set-ups.js';

export interface Plan {
  rounds: number;
  seconds: number;
}

/** More than any set-up answers in a second, so that no buyer comes twice. */
const BUYERS_A_SECOND = 60_000;

const answered = (shop: Client, answer: string) => shop.metric(`doorbuster_purchase_answers_total{answer="${answer}"}`);

async function measureOrders(shop: Client, crowd: string, seconds: number): Promise<Load> {
  const saleId = await shop.createSale({ stock: 100_000_000, holdSeconds: 86_400 });
  const before = await answered(shop, 'placed');
  const load = await sendLoad(`${shop.url}/v1/sales/${saleId}/orders`, crowd, seconds);
  await sleep(300);
  await until(async () => (await shop.metric('doorbuster_waiting_requests')) === 0);

  const placed = (await answered(shop, 'placed')) - before;
  const { held } = await shop.sale(saleId);
  check(load.refusals === 0 && (await answered(shop, 'queued')) === 0, 'not every answer was a 201');
  // The requests that were under way when the load stopped are in the ledger and not in its count.
  check(
    held === placed && held >= load.answers && held <= load.answers + CONNECTIONS,
    `${load.answers} yeses, ${held} orders`,
  );
  check((await shop.audit(saleId)).ok, 'the audit failed');
  // As after a real sale, its gate is retired while the next ones run.
  await shop.admin('PATCH', `/sales/${saleId}`, { startsAt: '2020-01-01T00:00:00Z', endsAt: '2020-01-02T00:00:00Z' });
  return load;
}

async function measureRefusals(shop: Client, crowd: string, seconds: number, keyed: boolean): Promise<Load> {
  const saleId = await shop.createSale({ stock: 1 });
  await shop.win(saleId, 'winner');
  const before = await answered(shop, 'sold_out');
  const load = await sendLoad(`${shop.url}/v1/sales/${saleId}/orders`, crowd, seconds, keyed);
  const soldOut = (await answered(shop, 'sold_out')) - before;
  check(load.refusals === load.answers && soldOut >= load.answers, 'not every answer was "sold out"');
  return load;
}

/** Takes turns between the yardstick and each kind of work, so that a noisy minute falls on all alike. */
export async function throughput(setUps: SetUp[], { rounds, seconds }: Plan): Promise<void> {
  const port = await freePort();
  const bare = new Daemon(process.execPath, [join(import.meta.dirname, 'bare-server.mjs'), String(port)], Boolean);
  await bare.start();

  type Work = [string, (crowd: string, seconds: number) => Promise<Load>];
  const works: Work[] = [
    ['bare node:http, fixed reply', (crowd, time) => sendLoad(`http://127.0.0.1:${port}/`, crowd, time)],
    ...setUps.flatMap(({ name, shop }): Work[] => [
      [`${name}: committed orders`, (crowd, time) => measureOrders(shop, crowd, time)],
      [`${name}: sold out, no key`, (crowd, time) => measureRefusals(shop, crowd, time, false)],
      [`${name}: sold out, with a key`, (crowd, time) => measureRefusals(shop, crowd, time, true)],
    ]),
  ];
  const loads = works.map((): Load[] => []);
  for (let round = 0; round <= rounds; round++) {
    console.error(round === 0 ? 'Warming up' : `Round ${round} of ${rounds}`);
    const time = round === 0 ? 1 : seconds;
    const crowd = newCrowd(BUYERS_A_SECOND * time);
    for (const [i, [, run]] of works.entries()) {
      const load = await run(crowd, time);
      if (round > 0) loads[i]?.push(load);
    }
  }
  await bare.stop();

  const rates = loads.map((runs) => runs.map((load) => Math.round(load.answers / load.seconds)));
  printTable([
    ['WORK', 'A SECOND', 'OF BARE', 'P99 MS', 'ROUNDS'],
    ...works.map(([name], i) => {
      const rate = median(rates[i] ?? []);
      const p99 = median(loads[i]?.map(({ p99Ms }) => p99Ms) ?? []);
      return [name, rate, (rate / median(rates[0] ?? [])).toFixed(2), p99.toFixed(1), rates[i]?.join(' ')];
    }),
  ]);
  for (const { name, shop } of setUps) console.log(`Peak memory, ${name}: ${peakMegabytes(shop.daemon.pid)} MB`);
}
