import { printTable } from '../src/cli/output.js';
import type { Client } from '../test/support/client.js';
import { freePort } from '../test/support/daemon.js';
import { EVENT_BROKERS } from '../test/support/event-brokers.js';
import { wholeFeed } from '../test/support/events.js';
import { startInstance } from '../test/support/instance.js';
import { sleep, until } from '../test/support/wait.js';
import { check, inRounds, median, newCrowd, type Plan, peakMegabytes, rateOf } from './load.js';
import { atFullSpeed, measureOrders } from './selling.js';
import type { SetUp } from './set-ups.js';

/** The tests' JVMs start quickly at the price of speed. */
const JVM = ['-Xms1g', '-Xmx1g', '-XX:+UseParallelGC', '-Djava.net.preferIPv4Stack=true'];
const SAMPLE_SECONDS = 4;

/** How fast a destination works off the backlog of one sale, from its first confirmation on. */
async function deliveryRate(shop: Client, name: string): Promise<number> {
  const path = `/brokers/${name}`;
  const lag = async (): Promise<number> => sleep(50, (await shop.admin('GET', path)).body.lag);
  const whole = (await shop.admin('POST', `${path}/replay`, { from: '0' })).body.lag;
  await until(async () => (await lag()) < whole, 120_000);
  const [before, from] = [await lag(), performance.now()];
  await until(async () => (await lag()) === 0 || performance.now() - from > SAMPLE_SECONDS * 1000);
  const after = (await shop.admin('PATCH', path, { paused: true })).body.lag;
  return Math.round((1000 * (before - after)) / (performance.now() - from));
}

async function deliveries({ flags, shop }: SetUp, rounds: number) {
  await measureOrders(shop, atFullSpeed(newCrowd(240_000), 8));
  const from = performance.now();
  const rows = [['feed, one poller', Math.round(((await wholeFeed(shop)).length * 1000) / (performance.now() - from))]];
  await shop.daemon.stop('SIGTERM');

  for (const { name, need, start, topics, urlOf } of EVENT_BROKERS.filter((broker) => broker.need.isInstalled())) {
    const broker = await start(JVM);
    for (const topic of topics) {
      const worker = await startInstance([
        ...flags,
        '--data',
        `${shop.cwd}/doorbuster-data`,
        '--broker',
        urlOf(broker, topic),
      ]);
      const rates = [];
      for (let round = 0; round <= rounds; round++) rates.push(await deliveryRate(worker, topic));
      check((await worker.admin('GET', `/brokers/${topic}`)).body.lastError === null, `a delivery to ${name} failed`);
      await worker.admin('DELETE', `/brokers/${topic}`);
      await worker.daemon.stop('SIGTERM');
      rows.push([topics.length > 1 ? `${need.name}, ${topic}` : need.name, median(rates.slice(1))]);
    }
    await broker.stop();
  }
  printTable([['READER', 'EVENTS A SECOND'], ...rows]);
  await shop.daemon.start();
}

async function deadDestination({ shop }: SetUp, plan: Plan) {
  const { id } = (await shop.admin('POST', '/webhooks', { url: `http://127.0.0.1:${await freePort()}` })).body;
  const withWebhook = (paused: boolean) => async (crowd: string, seconds: number) => {
    await shop.admin('PATCH', `/webhooks/${id}`, { paused });
    const rate = rateOf(await measureOrders(shop, atFullSpeed(crowd, seconds)));
    return { rate, megabytes: peakMegabytes(shop.daemon.pid) };
  };
  const [without = [], dead = []] = await inRounds([withWebhook(true), withWebhook(false)], plan);
  const [usual, slowed] = [without, dead].map((runs) => median(runs.map(({ rate }) => rate))) as [number, number];
  const { lag, status } = (await shop.admin('GET', `/webhooks/${id}`)).body;
  check(status === 'failing', 'the dead webhook was not being tried');
  console.log(
    `Orders a second: ${usual}, and ${slowed} (${(slowed / usual).toFixed(2)}) with a dead webhook that is ${lag} events behind`,
  );
  console.log(`Peak MB after each round: ${dead.map(({ megabytes }) => megabytes).join(' ')}`);
}

/** On the last set-up only: the readers do the same work on each. */
export async function events(setUps: SetUp[], plan: Plan): Promise<void> {
  const setUp = setUps.at(-1) as SetUp;
  console.log(`On ${setUp.name}`);
  await deliveries(setUp, plan.rounds);
  await deadDestination(setUp, plan);
}
