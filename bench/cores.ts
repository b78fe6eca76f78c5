import { printTable } from '../src/cli/output.js';
import { startInstance } from '../test/support/instance.js';
import { createDatabase } from '../test/support/servers.js';
import { inRounds, median, type Plan, rateOf } from './load.js';
import { atFullSpeed, measureOrders, measureRefusals } from './selling.js';
import type { SetUp } from './set-ups.js';

/** One process beside `--workers 2`, on the last set-up. */
export async function cores(setUps: SetUp[], plan: Plan): Promise<void> {
  const { name, shop, servers } = setUps.at(-1) as SetUp;
  if (!servers) return console.log('--workers needs a set-up with Redis');
  const shared = [
    '--redis',
    servers.redis.url,
    '--namespace',
    'two',
    '--database',
    await createDatabase(servers.sql.url),
  ];
  const two = await startInstance([...shared, '--workers', '2']);
  const kinds = [
    ['committed orders', measureOrders, false],
    ['sold out, no key', measureRefusals, false],
    ['sold out, with a key', measureRefusals, true],
  ] as const;
  const works = kinds.flatMap(([, measure, keyed]) =>
    [shop, two].map((one) => (crowd: string, time: number) => measure(one, atFullSpeed(crowd, time, keyed))),
  );
  const rates = (await inRounds(works, plan).finally(() => two.daemon.stop('SIGTERM'))).map((loads) =>
    median(loads.map(rateOf)),
  );
  printTable([
    [`ON ${name}`, '1 PROCESS', '2 PROCESSES'],
    ...kinds.map(([kind], i) => [kind, rates[2 * i], rates[2 * i + 1]]),
  ]);
}
