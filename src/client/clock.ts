import type { Client } from './client.js';

/** The clock that opens and ends sales. Sync it at the start, now and then, and when the device wakes. */
export class ServerClock {
  /** From `elapsedMs` to the server's time. */
  private offsetMs: number | undefined;
  private bestTripMs = Infinity;

  constructor(
    private readonly client: Pick<Client, 'getTime'>,
    /** The default is one that no setting of the device's clock moves. */
    private readonly elapsedMs = () => performance.now(),
  ) {}

  /** In epoch milliseconds. Until the first sync, by the device's own clock. */
  now(): number {
    return this.offsetMs === undefined ? Date.now() : this.elapsedMs() + this.offsetMs;
  }

  /** The quickest round trip says the most. A reading far from it means that the device has slept. */
  async sync(): Promise<void> {
    const askedAt = this.elapsedMs();
    // The pauses between tries would count as part of the trip.
    const { epochMs } = await this.client.getTime({}, { patienceMs: 0 });
    const tripMs = this.elapsedMs() - askedAt;
    const reading = epochMs - askedAt - tripMs / 2;
    const isNear = this.offsetMs !== undefined && Math.abs(reading - this.offsetMs) < tripMs;
    if (isNear && tripMs > this.bestTripMs) return;
    this.offsetMs = reading;
    this.bestTripMs = tripMs;
  }
}
