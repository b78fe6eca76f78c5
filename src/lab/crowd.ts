import type { Seller } from './strategy.js';

export interface Crowd {
  sale: number;
  buyers: number;
  /** Clicks under way at any one time. */
  concurrency: number;
}

/** One process's part of a sale. Both processes get a click from every buyer, in the same order. */
export class Rush {
  readonly startedAt = performance.timeOrigin + performance.now();
  readonly latenciesMs: Float64Array;
  answered = 0;
  queued = 0;

  constructor(private readonly crowd: Crowd) {
    this.latenciesMs = new Float64Array(crowd.buyers);
  }

  async run(seller: Seller): Promise<void> {
    const { sale, buyers, concurrency } = this.crowd;
    const everyone = this.latenciesMs.keys();
    const clickInTurn = async () => {
      for (const buyer of everyone) {
        const clickedAt = performance.now();
        if ((await seller.buy({ sale, buyer })) === 'queued') this.queued++;
        this.latenciesMs[buyer] = performance.now() - clickedAt;
        this.answered++;
      }
    };
    await Promise.all(Array.from({ length: Math.min(concurrency, buyers) }, clickInTurn));
  }
}
