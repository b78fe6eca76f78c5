import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

const MAX_TRIES = 5;
const TIMEOUT_MS = 15_000;

export interface Buyer {
  id: string;
  token: string;
}

export interface CrowdOptions {
  /** The instances, or their balancer. A buyer's clicks go to each in turn. */
  urls: string[];
  saleId: string;
  buyers: Buyer[];
  clicks: number;
  /** Buyers in the middle of clicking at any one time. */
  concurrency: number;
  onProgress?(buyersDone: number): void;
}

export interface CrowdResult {
  /** How many answers of each kind there were, such as "409 sold_out". */
  answers: Record<string, number>;
  latenciesMs: number[];
  seconds: number;
  /** Order id to buyer id, for every order that a buyer was told they have. */
  promised: Map<string, string>;
  /** Clicks that ended with neither a yes nor a no. */
  unanswered: number;
}

interface Reply {
  status: number;
  body: { id?: string; status?: string; code?: string };
}

/** Runs `work` on every item, with at most `concurrency` under way. */
export async function inParallel<Item>(
  items: Item[],
  concurrency: number,
  work: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const queue = items.entries();
  const buyInTurn = async () => {
    for (const [index, item] of queue) await work(item, index);
  };
  await Promise.all(Array.from({ length: concurrency }, buyInTurn));
}

/**
 * Sends buyers who each click several times at once. Half of them send one Idempotency-Key with all their clicks, as
 * a careful page does, and half send none.
 */
export async function sendCrowd(options: CrowdOptions): Promise<CrowdResult> {
  const { saleId, buyers, clicks, concurrency, onProgress } = options;
  const targets = options.urls.map((text) => {
    const { origin, pathname } = new URL(text);
    const pool = new Pool(origin, { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
    return { pool, path: `${pathname.replace(/\/$/, '')}/v1/sales/${saleId}/orders` };
  });
  const result: CrowdResult = { answers: {}, latenciesMs: [], seconds: 0, promised: new Map(), unanswered: 0 };

  async function send(turn: number, headers: Record<string, string>, orderId?: string): Promise<Reply> {
    const { pool, path } = targets[turn % targets.length] as (typeof targets)[number];
    try {
      const { statusCode, body } = await (orderId
        ? pool.request({ method: 'GET', path: `${path}/${orderId}`, headers: { ...headers, prefer: 'wait=2' } })
        : pool.request({ method: 'POST', path, headers }));
      // A proxy's error page is not JSON.
      return { status: statusCode, body: (await body.json().catch(() => ({}))) as Reply['body'] };
    } catch (error) {
      return { status: 0, body: { code: (error as NodeJS.ErrnoException).code } };
    }
  }

  async function click(buyer: Buyer, headers: Record<string, string>, turn: number): Promise<void> {
    let queuedId: string | undefined;
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const sentAt = performance.now();
      const { status, body } = await send(turn + tries, headers, queuedId);
      if (!queuedId) {
        const kind = `${status || 'no reply'} ${{ 200: 'repeated', 201: 'placed', 202: 'queued' }[status] ?? body.code ?? ''}`;
        result.answers[kind.trim()] = (result.answers[kind.trim()] ?? 0) + 1;
        if (status) result.latenciesMs.push(performance.now() - sentAt);
      }
      if (status === 409 || body.status === 'failed') return;
      if (body.id && body.status !== 'queued') {
        result.promised.set(body.id, buyer.id);
        return;
      }
      queuedId = body.id;
      if (!queuedId) await sleep(1000 + Math.random() * 500);
    }
    result.unanswered++;
  }

  const startedAt = performance.now();
  let done = 0;
  await inParallel(buyers, concurrency, async (buyer, index) => {
    // With no end to the failures, the rest of the crowd would only wait out the same retries.
    if (result.unanswered >= concurrency) {
      result.unanswered += clicks;
      return;
    }
    const headers: Record<string, string> = { authorization: `Bearer ${buyer.token}` };
    if (index % 2 === 0) headers['idempotency-key'] = `click-${index}`;
    await Promise.all(Array.from({ length: clicks }, (_, turn) => click(buyer, headers, index + turn)));
    onProgress?.(++done);
  });
  result.seconds = (performance.now() - startedAt) / 1000;
  await Promise.all(targets.map(({ pool }) => pool.close()));
  return result;
}
