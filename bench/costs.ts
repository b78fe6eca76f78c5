import { printTable } from '../src/cli/output.js';
import { startLuaStream } from './baselines.js';
import { cpuSeconds, inRounds, type Load, median, newCrowd, type Plan, rateOf } from './load.js';
import { atFullSpeed, measureOrders, measureRefusals } from './selling.js';
import type { SetUp } from './set-ups.js';
import { sendSteadily } from './steady-load.js';

const PLENTY = 100_000_000;

/** Redis's processor time for each answer under full load, and the p99 at half the peak, beside lua-stream's. */
export async function costs(setUps: SetUp[], plan: Plan): Promise<void> {
  const rows = [];
  for (const { name, shop, servers } of setUps) {
    if (!servers) continue;
    const luaStream = await startLuaStream(servers);
    async function redisMicros(
      send: (url: string) => Promise<Load>,
      measure: (timed: typeof send) => Promise<unknown>,
    ) {
      let micros = 0;
      await measure(async (url) => {
        const before = cpuSeconds(Number(servers?.redis.daemon.pid));
        const load = await send(url);
        micros = (1e6 * (cpuSeconds(Number(servers?.redis.daemon.pid)) - before)) / load.answers;
        return load;
      });
      return micros;
    }
    await measureOrders(shop, atFullSpeed(newCrowd(60_000), 1));
    const rate = Math.round(rateOf(await measureOrders(shop, atFullSpeed(newCrowd(180_000), 3))) / 2);
    const steadily = (crowd: string, time: number) => (url: string) => sendSteadily(url, crowd, time, rate);

    const results = await inRounds<number>(
      [
        (crowd, time) => redisMicros(atFullSpeed(crowd, time, true), (send) => measureRefusals(shop, send)),
        (crowd, time) => redisMicros(atFullSpeed(crowd, time), (send) => luaStream.reply(0, send)),
        (crowd, time) => redisMicros(atFullSpeed(crowd, time), (send) => measureOrders(shop, send)),
        (crowd, time) => redisMicros(atFullSpeed(crowd, time), (send) => luaStream.reply(PLENTY, send)),
        async (crowd, time) => (await measureOrders(shop, steadily(crowd, time))).p99Ms,
        async (crowd, time) => (await luaStream.reply(PLENTY, steadily(crowd, time))).p99Ms,
      ],
      plan,
    ).finally(luaStream.stop);
    for (const [i, what] of [
      'Redis µs for a refusal',
      'Redis µs for an order',
      `p99 ms at ${rate} a second`,
    ].entries()) {
      const [ours, theirs] = [2 * i, 2 * i + 1].map((index) => median(results[index] ?? [])) as [number, number];
      rows.push([name, what, ours.toFixed(1), theirs.toFixed(1), (ours / theirs).toFixed(2)]);
    }
  }
  printTable([['SET-UP', 'COST', 'DOORBUSTER', 'LUA-STREAM', 'RATIO'], ...rows]);
}
