import type { Engine } from '../engine/engine.js';
import { CHASER_PAUSE_MS, Chaser } from './chaser.js';
import { Checkouts } from './checkouts.js';
import { Marks } from './marks.js';
import { Notices } from './notices.js';
import { OPENER_PAUSE_MS, Opener } from './opener.js';
import type { Providers } from './providers.js';
import { Refunder } from './refunder.js';
import type { Runner } from './runner.js';

/** One instance's dealings with payment providers. Building it starts nothing. */
export class Payments {
  readonly checkouts: Checkouts;
  readonly notices: Notices;
  /** Each provider has its own, so a dead one delays no other. */
  readonly runners: { name: string; pauseMs: number; runner: Runner<unknown> }[];

  private constructor(
    private readonly engine: Engine,
    readonly providers: Providers,
    marks: Marks,
  ) {
    this.checkouts = new Checkouts(engine, providers, marks);
    this.notices = new Notices(engine, providers, marks);
    this.runners = providers.all.flatMap((provider) => {
      const { name } = provider;
      const pacer = providers.pacerOf(provider);
      const opener = { name, pauseMs: OPENER_PAUSE_MS, runner: new Opener(engine, provider, pacer, this.checkouts) };
      return [
        ...(provider.startsWithoutCall ? [] : [opener]),
        { name, pauseMs: CHASER_PAUSE_MS, runner: new Chaser(engine, provider, pacer) },
        { name, pauseMs: CHASER_PAUSE_MS, runner: new Refunder(engine, provider, pacer) },
      ];
    });

    const { monitor, ledger } = engine;
    monitor.gauge(
      'doorbuster_refunds',
      'Refunds that are owed, and those of them that are stuck',
      ['provider', 'kind'],
      async (gauge) => {
        for (const { provider, due, stuck } of await ledger.errands.refundsOwed()) {
          gauge.add({ provider, kind: 'due' }, due);
          gauge.add({ provider, kind: 'stuck' }, stuck);
        }
      },
    );
    monitor.gauge('doorbuster_waiting_to_pay', 'Winners in the queue for a way to pay', ['provider'], async (gauge) => {
      for (const { provider, waiting } of await ledger.errands.turnsWaiting()) gauge.add({ provider }, waiting);
    });
  }

  static async create(engine: Engine, providers: Providers, publicUrl?: string): Promise<Payments> {
    return new Payments(engine, providers, new Marks(await engine.ledger.read.identity(), publicUrl));
  }

  start(): void {
    if (this.engine.role === 'api') return;
    for (const { name, pauseMs, runner } of this.runners) this.engine.repeat(name, pauseMs, runner);
  }
}
