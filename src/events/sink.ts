import type { Event } from '../contract/types.js';
import type { Destination } from '../domain/destination.js';

/** Something that events are sent to: a webhook or a broker. */
export interface Sink {
  /** The most events that one call to `send` takes. */
  readonly batch: number;
  /** Resolves once the other side has taken them all, in order. If it rejects, they are all sent again. */
  send(events: Event[], destination: Destination, stop: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly advice: { isGone?: boolean; retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}

/** Drivers bury the cause of a failed connection, sometimes under an error with no message. */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause;
  return (inner instanceof Error && rootCause(inner)) || error.message.slice(0, 500);
}
