import { printTable } from '../src/cli/output.js';
import { luaStream as luaStreamStrategy } from '../src/lab/strategies/lua-stream.js';
import { startNginx, startRival } from './baselines.js';
import { check, cpuSeconds, inRounds, type Load, median, newCrowd, type Plan, rateOf } from './load.js';
import { atFullSpeed, measureOrders, measureRefusals } from './selling.js';
import type { SetUp } from './set-ups.js';
import { sendSteadily } from './steady-load.js';

const PLENTY = 100_000_000;

type Send = (url: string) => Promise<Load>;
type Seller = (stock: number, send: Send) => Promise<unknown>;

async function measure({ name, shop, servers }: SetUp, plan: Plan) {
  if (!servers) return [];
  const { redis } = servers;
  const [luaStream, nginx] = [await startRival(luaStreamStrategy, servers), await startNginx(redis)];
  const doorbuster: Seller = (stock, send) => (stock === 0 ? measureRefusals : measureOrders)(shop, send);
  const viaNginx: Seller = async (stock, send) => {
    await redis.call('set', 'nginx:stock', String(stock));
    const load = nginx && (await send(nginx.url));
    check(!load || load.refusals === (stock === 0 ? load.answers : 0), 'nginx gave answers of the wrong kind');
    await redis.call('del', 'nginx:buyers', 'nginx:stream');
  };

  const redisMicros = (stock: number) => (seller: Seller) => async (crowd: string, seconds: number) => {
    let micros = Number.NaN;
    await seller(stock, async (url) => {
      const before = cpuSeconds(redis.daemon.pid);
      // Without a key, Doorbuster's refusals would not reach Redis at all.
      const load = await atFullSpeed(crowd, seconds, stock === 0)(url);
      micros = (1e6 * (cpuSeconds(redis.daemon.pid) - before)) / load.answers;
      return load;
    });
    return micros;
  };
  await measureOrders(shop, atFullSpeed(newCrowd(60_000), 1));
  const rate = Math.round(rateOf(await measureOrders(shop, atFullSpeed(newCrowd(180_000), 3))) / 2);
  const steadily = (crowd: string, seconds: number) => (url: string) => sendSteadily(url, crowd, seconds, rate);

  const sellers = [doorbuster, luaStream.reply, viaNginx];
  const works = [
    ...sellers.map(redisMicros(0)),
    ...sellers.map(redisMicros(PLENTY)),
    async (crowd: string, time: number) => (await measureOrders(shop, steadily(crowd, time))).p99Ms,
    async (crowd: string, time: number) => (await luaStream.reply(PLENTY, steadily(crowd, time))).p99Ms,
  ];
  const figures = (await inRounds(works, plan).finally(() => Promise.all([luaStream.stop(), nginx?.stop()]))).map(
    median,
  );
  return ['Redis µs for a refusal', 'Redis µs for an order', `p99 ms at ${rate} a second`].map((what, i) => {
    const [ours = 0, ...others] = figures.slice(3 * i, 3 * i + 3);
    return [
      name,
      what,
      ours.toFixed(1),
      ...others.map((theirs) => (theirs ? `${theirs.toFixed(1)} (${(ours / theirs).toFixed(2)})` : '-')),
    ];
  });
}

/** Redis's processor time for each answer under full load, and the p99 at half the peak. */
export async function costs(setUps: SetUp[], plan: Plan): Promise<void> {
  const rows = [];
  for (const setUp of setUps) rows.push(...(await measure(setUp, plan)));
  printTable([
    ['SET-UP', 'COST', 'DOORBUSTER', 'LUA-STREAM, PIPELINED (RATIO)', 'NGINX, A CALL A REQUEST (RATIO)'],
    ...rows,
  ]);
}
