import { nextRetry } from './backoff.js';
import type { EventType } from './event.js';
import { DAY_MS } from './time.js';

export const MAX_WEBHOOKS = 50;
/** How long the secret before a rotation still signs. */
export const OLD_SECRET_MS = DAY_MS;
const LONGEST_BROKER_PAUSE_MS = 2000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** 0.1.0 stored the text itself. A broker has the empty text. */
export type StoredSecret = string | { sealed: string };

/** What an operator sets. */
export interface Route {
  /** A broker's has no password. */
  url: string;
  /** Null for all. */
  types: EventType[] | null;
  /** Whether it is also sent the events of test sales. */
  test: boolean;
  secret: StoredSecret;
  oldSecret: { secret: StoredSecret; until: number } | null;
}

export interface Progress {
  /** Every event up to here has been delivered or filtered out. */
  position: number;
  /** `disabled` is a webhook that was given up on. Like a paused one, it keeps its position. */
  status: 'active' | 'paused' | 'disabled';
  failingSince: number | null;
  retryAt: number | null;
  lastError: { at: number; message: string } | null;
}

/** Somewhere that events are sent. */
export interface Destination extends Route, Progress {
  id: string;
  kind: 'webhook' | 'broker' | 'mail';
  createdAt: number;
}

export interface DeliveryFailure {
  message: string;
  /** The receiver asked not to be called again. */
  isGone?: boolean;
  retryAfterMs?: number;
}

/** That of the one destination that fills the outbox. */
export const MAIL_ID = 'Mail';

export const HEALTHY = { failingSince: null, retryAt: null };

/** `jitter` is from 0 to 1. A webhook is tried for a day, and any other for ever. */
export function afterFailure(
  destination: Destination,
  failure: DeliveryFailure,
  now: number,
  jitter: number,
): Partial<Progress> {
  const failingSince = destination.failingSince ?? now;
  const lastError = { at: now, message: failure.message };
  const backoffMs = (nextRetry(failingSince, now) - now) * (1 - jitter / 4);
  if (destination.kind !== 'webhook')
    return { failingSince, lastError, retryAt: now + Math.min(backoffMs, LONGEST_BROKER_PAUSE_MS) };
  if (failure.isGone || now - failingSince >= DAY_MS)
    return { failingSince, lastError, retryAt: null, status: 'disabled' };
  const askedMs = Math.min(failure.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS);
  return { failingSince, lastError, retryAt: Math.round(now + Math.max(backoffMs, askedMs)) };
}

/** The status as operators see it, in the API and in metrics alike. */
export function shownStatus({ status, failingSince }: Progress): Progress['status'] | 'failing' {
  return status === 'active' && failingSince !== null ? 'failing' : status;
}
