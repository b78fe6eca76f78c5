import { rootMessage } from './errors.js';
import type { Result, Work } from './result.js';
import { ScratchSpace } from './scratch.js';
import { StationProcess } from './station-process.js';
import type { Scratch, ServerName, Servers, Strategy } from './strategy.js';
import { type Stations, Trial } from './trial.js';

export interface Comparison {
  servers: Servers;
  strategies: Strategy[];
  work: Work;
  /** Stops the run, which still cleans up. */
  signal: AbortSignal;
  onProgress(strategy: string, share: number): void;
  onResult(result: Result): void;
  onLeftover(sentence: string): void;
}

const lacking = ({ needs }: Strategy, servers: Servers) => needs.filter((server) => !servers[server]);

async function runOne(
  strategy: Strategy,
  stations: Stations,
  scratch: Scratch,
  comparison: Comparison,
): Promise<Result> {
  const { name } = strategy;
  const flags = lacking(strategy, comparison.servers).map((server) => `--${server}`);
  if (flags.length > 0) return { strategy: name, skipped: `needs ${flags.join(' and ')}` };
  try {
    return await new Trial(stations, name).run(scratch, comparison.work, (share) => comparison.onProgress(name, share));
  } catch (error) {
    throw new Error(`${name} failed: ${rootMessage(error)}.`);
  }
}

/** Runs the strategies in turn, in the same two processes. Every server is tried before the first one starts. */
export async function compare(comparison: Comparison): Promise<Result[]> {
  const { servers, strategies, signal } = comparison;
  const space = new ScratchSpace(servers);
  const stations: Stations = [new StationProcess(), new StationProcess()];
  const killStations = () => Promise.all(stations.map((station) => station.kill()));
  signal.addEventListener('abort', killStations);
  try {
    const needed = strategies.flatMap((strategy) => (lacking(strategy, servers).length > 0 ? [] : strategy.needs));
    // Redis, if it was given, also numbers the orders.
    for (const server of new Set<ServerName>(['database', 'redis', ...needed])) {
      if (servers[server] && !signal.aborted) await space.claim(server);
    }
    const results: Result[] = [];
    for (const strategy of strategies) {
      const result = await runOne(strategy, stations, space.scratch, comparison);
      results.push(result);
      comparison.onResult(result);
    }
    return results;
  } finally {
    signal.removeEventListener('abort', killStations);
    await killStations();
    for (const sentence of await space.clear()) comparison.onLeftover(sentence);
  }
}
