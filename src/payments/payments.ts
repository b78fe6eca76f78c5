import type { Engine } from '../engine/engine.js';
import { CHASER_PAUSE_MS, Chaser } from './chaser.js';
import { Checkouts } from './checkouts.js';
import { Marks } from './marks.js';
import { Notices } from './notices.js';
import type { Providers } from './providers.js';

/** One instance's dealings with payment providers. Building it starts nothing. */
export class Payments {
  readonly checkouts: Checkouts;
  readonly notices: Notices;
  readonly chasers: Map<string, Chaser>;

  private constructor(
    private readonly engine: Engine,
    readonly providers: Providers,
    marks: Marks,
  ) {
    this.checkouts = new Checkouts(engine, providers, marks);
    this.notices = new Notices(engine, marks);
    this.chasers = new Map(providers.all.map((provider) => [provider.name, new Chaser(engine, provider)]));

    const { monitor, ledger } = engine;
    monitor.gauge(
      'doorbuster_refunds',
      'Refunds that are due, and those of them that are stuck',
      ['provider', 'kind'],
      async (gauge) => {
        for (const { provider, due, stuck } of await ledger.paymentChecks.refundsDue()) {
          gauge.set({ provider, kind: 'due' }, due);
          gauge.set({ provider, kind: 'stuck' }, stuck);
        }
      },
    );
  }

  static async create(engine: Engine, providers: Providers, publicUrl?: string): Promise<Payments> {
    return new Payments(engine, providers, new Marks(await engine.ledger.read.identity(), publicUrl));
  }

  start(): void {
    if (this.engine.role === 'api') return;
    for (const [name, chaser] of this.chasers) this.engine.repeat(name, CHASER_PAUSE_MS, chaser);
  }
}
