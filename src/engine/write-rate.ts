import { Refusal } from '../domain/refusal.js';
import { BuyerRate } from '../gate/buyer-rate.js';
import { Lookup } from '../runtime/lookup.js';
import type { Parts } from './parts.js';

const TOO_FAST = new Refusal('rate_limited');

/** The buyer's rate for every write but the purchase, which has an allowance of its own in its sale's shard. */
export class WriteRate {
  readonly #shared: Lookup<string, boolean>;
  /** Orders can be paid while Redis is away. Each instance then counts for itself. */
  readonly #local = new BuyerRate();

  constructor(
    private readonly parts: Pick<Parts, 'gate' | 'clock' | 'monitor'>,
    private readonly rate: number,
  ) {
    this.#shared = new Lookup((names) => parts.gate.ration(names, rate));
  }

  /** Counts a write, and refuses it if it is one too many. */
  async refuse(saleId: string, buyerId: string): Promise<Refusal | undefined> {
    if (this.rate === 0) return undefined;
    const name = `${saleId} ${buyerId}`;
    try {
      return (await this.#shared.ask(name)) ? undefined : TOO_FAST;
    } catch (error) {
      this.parts.monitor.fault('gate', error);
      return this.#local.allows(name, this.rate, this.parts.clock.now()) ? undefined : TOO_FAST;
    }
  }
}
