import type { Tally } from './strategy.js';

export interface Work {
  stock: number;
  buyers: number;
  /** Clicks under way in each process. */
  concurrency: number;
}

export interface Timings {
  startedAt: number;
  lastCommitAt: number;
  latenciesMs: Float64Array;
}

export type Measured = ReturnType<typeof judge>;

export interface Skipped {
  strategy: string;
  /** Why. */
  skipped: string;
}

export type Result = Measured | Skipped;

/** `tally` is what the database holds after the sale. */
export function judge(strategy: string, { stock, buyers }: Work, tally: Tally, timings: Timings[]) {
  const from = Math.min(...timings.map(({ startedAt }) => startedAt));
  const seconds = (Math.max(from, ...timings.map(({ lastCommitAt }) => lastCommitAt)) - from) / 1000;
  const sorted = Float64Array.from(timings.flatMap(({ latenciesMs }) => [...latenciesMs])).sort();
  const percentile = (share: number) => Number(sorted.at(Math.ceil(share * sorted.length) - 1)?.toFixed(1));
  return {
    strategy,
    ordersPerSecond: seconds > 0 ? Math.round(tally.orders / seconds) : 0,
    p50Ms: percentile(0.5),
    p99Ms: percentile(0.99),
    oversold: Math.max(0, tally.orders - stock),
    overLimit: tally.orders - tally.buyers,
    // A unit that no refused buyer was left to take is not lost.
    unsold: Math.max(0, Math.min(stock - tally.orders, buyers - tally.buyers)),
    orders: tally.orders,
    seconds: Number(seconds.toFixed(3)),
  };
}

/** The speed of the median sale, and the faults of the worst. */
export function summarize(sales: Measured[]): Measured {
  const median = sales.toSorted((a, b) => a.ordersPerSecond - b.ordersPerSecond)[
    Math.floor(sales.length / 2)
  ] as Measured;
  const worst = (fault: 'oversold' | 'overLimit' | 'unsold') => Math.max(...sales.map((sale) => sale[fault]));
  return { ...median, oversold: worst('oversold'), overLimit: worst('overLimit'), unsold: worst('unsold') };
}

export const isClean = ({ oversold, overLimit, unsold }: Measured) => oversold + overLimit + unsold === 0;
