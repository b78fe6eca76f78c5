import type { Destination } from '../domain/destination.js';
import { Courier, type CourierParts } from './courier.js';
import type { Sink } from './sink.js';

export const DISPATCH_PAUSE_MS = 200;

/** Extends the feed, and wakes a courier for each destination that is behind. None waits for another. */
export class Dispatcher {
  readonly #couriers = new Map<string, Courier>();

  constructor(
    private readonly parts: CourierParts,
    /** Nothing for a broker that this worker was not given. */
    private readonly sinkFor: (destination: Destination) => Sink | undefined,
  ) {}

  /** True if the feed has more to take in. */
  async pass(): Promise<boolean> {
    const { ledger, clock } = this.parts;
    const hasMore = await ledger.feed.extend();
    const destinations = await ledger.destinations.all();
    const end = destinations.length > 0 ? await ledger.feed.end() : 0;
    for (const destination of destinations) {
      const { status, position, retryAt } = destination;
      if (status === 'active' && position < end && (retryAt ?? 0) <= clock.now()) this.#courierOf(destination)?.wake();
    }
    for (const [id, courier] of this.#couriers) {
      if (destinations.some((destination) => destination.id === id)) continue;
      this.#couriers.delete(id);
      await courier.stop();
    }
    return hasMore;
  }

  async stop(): Promise<void> {
    await Promise.all(Array.from(this.#couriers.values(), (courier) => courier.stop()));
    await this.parts.locks.close();
  }

  #courierOf(destination: Destination): Courier | undefined {
    const { id } = destination;
    const sink = this.#couriers.has(id) ? undefined : this.sinkFor(destination);
    if (sink) this.#couriers.set(id, new Courier(this.parts, id, sink));
    return this.#couriers.get(id);
  }
}
