import { setTimeout as sleep } from 'node:timers/promises';
import { judge, type Measured, summarize, type Work } from './result.js';
import type { StationProcess } from './station-process.js';
import type { Scratch } from './strategy.js';

const POLL_MS = 50;
const STALL_MS = 30_000;
const WARM_UP_UNITS = 500;
const WARM_UP_MS = 1000;
/** One sale of a quick strategy is too short to time well. */
const MEASURE_MS = 3000;

export type Stations = [StationProcess, ...StationProcess[]];

/** At least once. */
async function repeatFor<Value>(ms: number, step: () => Promise<Value>): Promise<Value[]> {
  const until = performance.now() + ms;
  const values: Value[] = [];
  do values.push(await step());
  while (performance.now() < until);
  return values;
}

/** One strategy's turn in the selling processes. */
export class Trial {
  #sales = 0;

  constructor(
    private readonly stations: Stations,
    private readonly strategy: string,
  ) {}

  /** `onProgress` hears what share of the clicks is settled. */
  async run(scratch: Scratch, work: Work, onProgress: (share: number) => void): Promise<Measured> {
    await this.#each((station, index) => station.call('open', scratch, this.strategy, index));
    await this.stations[0].call('createTables');
    // A run this small shows faults, not speed, so it gets one of each sale.
    const timeFor = (ms: number) => (work.stock > WARM_UP_UNITS ? ms : 0);
    const stock = Math.min(work.stock, WARM_UP_UNITS);
    const small = { ...work, stock, buyers: Math.min(work.buyers, stock) };
    await repeatFor(timeFor(WARM_UP_MS), () => this.#sell(small, () => {}));
    const sales = await repeatFor(timeFor(MEASURE_MS), () => this.#measure(work, onProgress));
    await this.#each((station) => station.call('close'));
    return summarize(sales);
  }

  async #measure(work: Work, onProgress: (share: number) => void): Promise<Measured> {
    const sale = await this.#sell(work, onProgress);
    const timings = await this.#each((station) => station.call('timings'));
    return judge(this.strategy, work, await this.stations[0].call('count', sale), timings);
  }

  async #sell({ stock, buyers, concurrency }: Work, onProgress: (share: number) => void): Promise<number> {
    const sale = ++this.#sales;
    await this.stations[0].call('stock', sale, stock);
    await this.#each((station) => station.call('prepare', sale));
    await this.#each((station) => station.call('start', { sale, buyers, concurrency }));

    const clicks = buyers * this.stations.length;
    let last = { steps: 0, at: performance.now() };
    for (;;) {
      await sleep(POLL_MS);
      const reports = await this.#each((station) => station.call('progress'));
      const sum = (field: keyof (typeof reports)[number]) => reports.reduce((all, report) => all + report[field], 0);
      const [answered, handled] = [sum('answered'), sum('handled')];
      const unsettled = clicks - answered + Math.max(0, sum('queued') - handled);
      if (unsettled === 0) return sale;
      onProgress(1 - unsettled / clicks);
      if (answered + handled > last.steps) last = { steps: answered + handled, at: performance.now() };
      if (performance.now() - last.at > STALL_MS) {
        throw new Error(`Nothing happened for ${STALL_MS / 1000} s, with ${unsettled} clicks unsettled`);
      }
    }
  }

  #each<Value>(call: (station: StationProcess, index: number) => Promise<Value>): Promise<Value[]> {
    return Promise.all(this.stations.map(call));
  }
}
