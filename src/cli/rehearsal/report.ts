import type { Audit, Order } from '../../client/index.js';
import type { Cell } from '../output.js';
import type { CrowdResult } from './crowd.js';

export type Report = ReturnType<typeof judge>;

interface Evidence {
  saleId: string;
  stock: number;
  buyers: number;
  crowd: CrowdResult;
  /** As the ledger has them afterwards. */
  orders: Pick<Order, 'id' | 'buyerId' | 'status'>[];
  audit: Audit;
}

/** Holds what the crowd was told against what the ledger has. */
export function judge({ saleId, stock, buyers, crowd, orders, audit }: Evidence) {
  const live = orders.filter(({ status }) => status === 'held' || status === 'confirmed');
  const buyerOf = new Map(live.map(({ id, buyerId }) => [id, buyerId]));
  const missing = [...crowd.promised].filter(([id, buyerId]) => buyerOf.get(id) !== buyerId).map(([id]) => id);
  const expected = Math.min(stock, buyers);

  const problems = [...audit.problems];
  if (missing.length > 0) problems.push(`${missing.length} orders were promised and are not in the ledger.`);
  if (new Set(buyerOf.values()).size < live.length) problems.push('A buyer got more than one order.');
  if (live.length !== expected) problems.push(`The ledger has ${live.length} orders, and should have ${expected}.`);
  if (crowd.unanswered > 0) problems.push(`${crowd.unanswered} clicks got neither a yes nor a no.`);

  const sorted = Float64Array.from(crowd.latenciesMs).sort();
  const percentile = (share: number) => Number((sorted[Math.ceil(share * sorted.length) - 1] ?? 0).toFixed(1));
  return {
    ok: problems.length === 0,
    saleId,
    stock,
    buyers,
    answers: Object.fromEntries(Object.entries(crowd.answers).sort()),
    seconds: Number(crowd.seconds.toFixed(2)),
    answersPerSecond: Math.round(sorted.length / crowd.seconds),
    latencyMs: { p50: percentile(0.5), p90: percentile(0.9), p99: percentile(0.99), max: percentile(1) },
    promised: crowd.promised.size,
    orders: live.length,
    missing,
    problems,
  };
}

export function reportRows(report: Report): Cell[][] {
  const { p50, p90, p99, max } = report.latencyMs;
  return [
    ['Sale', `${report.saleId}: ${report.stock} units, ${report.buyers} buyers`],
    ...Object.entries(report.answers),
    ['Rate', `${report.answersPerSecond} answers a second over ${report.seconds} s`],
    ['Latency', `p50 ${p50} ms, p90 ${p90} ms, p99 ${p99} ms, max ${max} ms`],
    [
      'In the ledger',
      `${report.promised - report.missing.length} of the ${report.promised} orders that buyers were told of`,
    ],
    ...report.problems.map((problem) => ['Problem', problem]),
    ['Verdict', report.ok ? 'ok: every yes is in the ledger, and nothing was oversold' : 'FAILED'],
  ];
}
