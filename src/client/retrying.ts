import { DoorbusterError, type ErrorCode, isPassing } from './error.js';

export interface RetryOptions {
  /** No new try starts later than this after the first. The default is 30 seconds, and 0 makes one try. */
  patienceMs?: number;
  /** The default is `isPassing`. */
  retryIf?(error: DoorbusterError): boolean;
  /** Called before each pause. */
  onRetry?(error: DoorbusterError): void;
  signal?: AbortSignal;
}

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
/** These stop a request before it is looked at, and so say nothing about an earlier try. */
const UNINFORMED: ErrorCode[] = ['unauthorized', 'rate_limited', 'aborted'];

/** A key has to be unique, not secret. `crypto` is missing in mini programs. */
export function newKey(): string {
  return [Date.now(), Math.random() * 2 ** 53, Math.random() * 2 ** 53]
    .map((n) => Math.floor(n).toString(36))
    .join('-');
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

/** `attempt` is told whether an earlier try may have taken effect. The jitter keeps a crowd from falling into step. */
export async function retrying<Reply>(
  attempt: (isUndecided: boolean) => Promise<Reply>,
  { patienceMs = 30_000, retryIf = isPassing, onRetry, signal }: RetryOptions,
): Promise<Reply> {
  let giveUpAt = Date.now() + patienceMs;
  let isUndecided = false;
  for (let tries = 0; ; tries++) {
    try {
      if (signal?.aborted) throw new DoorbusterError('aborted', 'The call was aborted.');
      return await attempt(isUndecided);
    } catch (error) {
      if (!(error instanceof DoorbusterError)) throw error;
      isUndecided = error.isUndecided || (isUndecided && UNINFORMED.includes(error.code));
      error.isUndecided = isUndecided;
      if (error.code === 'aborted') throw error;
      // The abort is what cut this try off, and the next turn says so.
      if (signal?.aborted && isUndecided) continue;
      // Waiting for a turn to pay is no failure, and the place is kept however long it takes.
      if (error.reason === 'waiting_to_pay' && patienceMs > 0) {
        tries = 0;
        giveUpAt = Date.now() + patienceMs + error.retryAfterMs + LONGEST_PAUSE_MS;
      }
      const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS) * (0.5 + Math.random());
      const pauseMs = error.retryAfterMs + backoffMs;
      if (Date.now() + pauseMs > giveUpAt || !retryIf(error)) throw error;
      onRetry?.(error);
      await pause(pauseMs, signal);
    }
  }
}
