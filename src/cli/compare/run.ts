import { accessSync, constants, existsSync, statSync, writeFileSync } from 'node:fs';
import { constants as system } from 'node:os';
import { dirname } from 'node:path';
import { compare } from '../../lab/comparison.js';
import { UnusableServer } from '../../lab/errors.js';
import { STRATEGIES } from '../../lab/strategies/index.js';
import type { ServerName, Servers, Strategy } from '../../lab/strategy.js';
import { causeOf, Failure, withoutSecrets } from '../../server/failure.js';
import { readServerUrls } from '../../server/settings.js';
import { plain, print } from '../output.js';
import { drawChart } from './chart.js';
import { progressOf, resultRows } from './report.js';

export interface CompareFlags extends Partial<Servers> {
  only?: string;
  stock: number;
  buyers?: number;
  concurrency: number;
  svg?: string;
  json?: boolean;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const TITLES: Record<ServerName, string> = {
  database: 'the database',
  redis: 'Redis',
  rabbitmq: 'RabbitMQ',
  rocketmq: 'RocketMQ',
  zookeeper: 'ZooKeeper',
};

function choose(only: string | undefined): Strategy[] {
  if (only === undefined) return STRATEGIES;
  return Array.from(new Set(only.split(',').map((name) => name.trim())), (name) => {
    const strategy = STRATEGIES.find((known) => known.name === name);
    if (strategy) return strategy;
    throw new Failure(
      `--only: there is no strategy "${name}". Choose from ${STRATEGIES.map((known) => known.name).join(', ')}.`,
    );
  });
}

/** Found out now, not after minutes of work. */
function checkWritable(path: string): void {
  try {
    if (path === '' || (existsSync(path) && statSync(path).isDirectory()))
      throw new Error('It needs the name of a file');
    accessSync(existsSync(path) ? path : `${dirname(path)}/`, constants.W_OK);
  } catch (error) {
    throw new Failure(`--svg: cannot write ${path}: ${causeOf(error)}.`);
  }
}

function failureFor(error: unknown, servers: Servers): Failure {
  if (!(error instanceof UnusableServer)) return new Failure(`${causeOf(error)}.`);
  const address = String(servers[error.server]);
  const where = address.includes('://') ? withoutSecrets(address) : address;
  return new Failure(`Cannot use ${TITLES[error.server]} at ${where}: ${error.message}.`);
}

/** Aborts with the signal's name. Further signals do nothing, since the cleaning up has its own time limits. */
function abortOnSignals(): AbortSignal {
  const stop = new AbortController();
  for (const name of SIGNALS) process.on(name, () => stop.abort(name));
  // With the terminal or the pipe gone, a line of progress would end the process before it has cleaned up.
  process.stderr.on('error', () => {});
  return stop.signal;
}

export async function runCompare(flags: CompareFlags): Promise<void> {
  const { rabbitmq, rocketmq, zookeeper, stock, buyers = 2 * stock, concurrency, svg } = flags;
  const strategies = choose(flags.only);
  const { database, redis } = readServerUrls(flags);
  if (!database)
    throw new Failure('compare needs --database, a mysql:// or postgres:// URL. Most strategies need --redis too.');
  if (svg !== undefined) checkWritable(svg);

  const servers = { database, redis, rabbitmq, rocketmq, zookeeper };
  const work = { stock, buyers, concurrency };
  const signal = abortOnSignals();
  const { clear, ...progress } = progressOf(strategies.length);
  function onLeftover(sentence: string): void {
    clear();
    console.error(`error: ${plain(sentence)}`);
    process.exitCode = 1;
  }
  console.error(`Selling ${stock} units to ${buyers} buyers, who each click once on each of two processes.`);
  const results = await compare({ servers, strategies, work, signal, onLeftover, ...progress }).catch((error) => {
    clear();
    if (!signal.aborted) throw failureFor(error, servers);
    console.error('Stopped.');
    return process.exit(128 + system.signals[signal.reason as (typeof SIGNALS)[number]]);
  });
  print(flags, results, resultRows);
  if (svg) writeFileSync(svg, drawChart(results, work));
}
