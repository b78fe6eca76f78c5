import type { Logger } from 'pino';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { withDeadline } from './deadline.js';

const QUIET_MS = 5000;
const GAUGE_WAIT_MS = 1000;

type Labels = Record<string, string>;

/** What one read of a gauge has found. */
export interface Readings {
  /** Values with the same labels are added up. */
  add(labels: Labels, value: number): void;
}

/** The instance's log and metrics. */
export class Monitor {
  readonly registry = new Registry();
  readonly #loggedAt = new Map<string, number>();
  readonly #answers = new Map<string, number>();

  readonly #commitSeconds = new Histogram({
    name: 'doorbuster_commit_seconds',
    help: 'Time to commit one batch to the ledger',
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
    registers: [this.registry],
  });
  readonly #commitClaims = new Histogram({
    name: 'doorbuster_commit_claims',
    help: 'Claims and other writes in one batch',
    buckets: [1, 4, 16, 64, 256, 1000],
    registers: [this.registry],
  });
  readonly expiredHolds = this.counter('doorbuster_holds_expired_total', 'Holds that this instance expired');
  readonly gateResets = this.counter('doorbuster_gate_resets_total', 'Shards dropped as damaged or out of step');
  readonly gateLoads = this.counter('doorbuster_gate_loads_total', 'Shards loaded from the journal');
  readonly #faults = this.counter('doorbuster_faults_total', 'Failed calls, by the job that made them', ['job']);
  readonly #gaugeFailures = this.counter(
    'doorbuster_gauge_failures_total',
    'Reads of a gauge that failed, after which it keeps its last values',
    ['gauge'],
  );
  /** Told of every fault. */
  onFault: (error: unknown) => void = () => {};

  constructor(readonly log: Logger) {
    const answers = this.#answers;
    new Counter({
      name: 'doorbuster_purchase_answers_total',
      help: 'Answers to purchase requests: placed, repeated, queued, or the code of a refusal',
      labelNames: ['answer'],
      registers: [this.registry],
      collect() {
        for (const [answer, count] of answers) this.inc({ answer }, count);
        answers.clear();
      },
    });
  }

  /** The text of all metrics. With several processes on one port, it is replaced by one that asks them all. */
  scrape = (): Promise<string> => this.registry.metrics();

  committed({ commands, ms }: { commands: number; ms: number }): void {
    this.#commitSeconds.observe(ms / 1000);
    this.#commitClaims.observe(commands);
  }

  /** Tallied in a plain map until the next scrape: hashing labels for each request would cost more than a refusal. */
  answered(answer: string): void {
    this.#answers.set(answer, (this.#answers.get(answer) ?? 0) + 1);
  }

  /** Counts every fault, and logs one for each job every few seconds, so that an outage does not flood the log. */
  fault(job: string, error: unknown): void {
    this.#faults.inc({ job });
    this.onFault(error);
    const now = performance.now();
    if (now - (this.#loggedAt.get(job) ?? -Infinity) < QUIET_MS) return;
    this.#loggedAt.set(job, now);
    this.log.error({ job, err: error }, `${job} failed`);
  }

  counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  /** A gauge that is read afresh for each scrape. One with labels reads what all processes share, so is not added up. */
  gauge(name: string, help: string, labelNames: string[], read: (readings: Readings) => void | Promise<void>): void {
    const collect = async () => {
      const found: [Labels, number][] = [];
      const reading = async () => read({ add: (labels, value) => found.push([labels, value]) });
      try {
        // The other metrics matter most when the server that this one asks is away.
        await withDeadline(reading(), GAUGE_WAIT_MS, name);
      } catch (error) {
        // Its last values stand, so that no alert is cleared.
        this.#gaugeFailures.inc({ gauge: name });
        this.fault('metrics', error);
        return;
      }
      gauge.reset();
      for (const [labels, value] of found) gauge.inc(labels, value);
    };
    const aggregator = labelNames.length > 0 ? 'max' : 'sum';
    const gauge: Gauge = new Gauge({ name, help, labelNames, registers: [this.registry], aggregator, collect });
    this.#gaugeFailures.inc({ gauge: name }, 0);
  }
}
