import { createHmac, randomBytes } from 'node:crypto';
import { Agent, request } from 'undici';
import type { Event } from '../contract/types.js';
import type { Destination } from '../domain/destination.js';
import { guardedLookup } from './addresses.js';
import { DeliveryError, type Sink } from './sink.js';
import type { Vault } from './vault.js';

const SEALED_BY_ANOTHER_KEY =
  'Its secret was encrypted with another key. Add that to DOORBUSTER_ENCRYPTION_KEY, or rotate the secret';
const SECRET_PREFIX = 'whsec_';
const TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 65_536;

export const newSecret = () => SECRET_PREFIX + randomBytes(32).toString('base64');

function sign(secret: string, text: string): string {
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');
  return `v1,${createHmac('sha256', key).update(text).digest('base64')}`;
}

function retryAfterMs(header: unknown, now: number): number {
  return (/^\d+$/.test(String(header)) ? Number(header) * 1000 : Date.parse(String(header)) - now) || 0;
}

/** Standard Webhooks: one signed request for each event, and the next only after a 2xx. */
export class WebhookSink implements Sink {
  readonly batch = 1;
  readonly #agent = new Agent({ connect: { lookup: guardedLookup } });

  constructor(
    private readonly clock: () => number,
    private readonly vault: Vault,
  ) {}

  async send([event]: Event[], webhook: Destination, stop: AbortSignal): Promise<void> {
    const now = this.clock();
    const [id, timestamp, body] = [event?.id, String(Math.floor(now / 1000)), JSON.stringify(event)];
    const secrets = this.#secretsOf(webhook, now);
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'Doorbuster',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': secrets.map((one) => sign(one, `${id}.${timestamp}.${body}`)).join(' '),
    };

    // Not AbortSignal.any, which on Node 20 leaves something behind on `stop` for every request.
    const limit = new AbortController();
    const abort = () => limit.abort(new Error(`There was no answer within ${TIMEOUT_MS / 1000} seconds`));
    const timer = setTimeout(abort, TIMEOUT_MS);
    stop.addEventListener('abort', abort);
    try {
      const reply = await request(webhook.url, {
        method: 'POST',
        headers,
        body,
        dispatcher: this.#agent,
        signal: limit.signal,
      });
      // The status is the answer. The body is read only so that the connection can be used again.
      await reply.body.dump({ limit: MAX_REPLY_BYTES }).catch(() => {});
      const status = reply.statusCode;
      if (status >= 200 && status < 300) return;
      const note = status >= 300 && status < 400 ? ', and redirects are not followed' : '';
      const advice = { isGone: status === 410, retryAfterMs: retryAfterMs(reply.headers['retry-after'], now) };
      throw new DeliveryError(`It answered ${status}${note}`, advice);
    } finally {
      clearTimeout(timer);
      stop.removeEventListener('abort', abort);
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  #secretsOf({ id, secret, oldSecret }: Destination, now: number): string[] {
    const current = this.vault.open(secret, id);
    if (!current) throw new Error(SEALED_BY_ANOTHER_KEY);
    const old = oldSecret && oldSecret.until > now && this.vault.open(oldSecret.secret, id);
    return old ? [current, old] : [current];
  }
}
