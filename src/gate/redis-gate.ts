import { randomUUID } from 'node:crypto';
import type { Delta } from '../domain/delta.js';
import type { Attempt, Claim } from '../domain/order.js';
import type { Head } from '../domain/sale.js';
import {
  type Admission,
  type Admissions,
  type Batch,
  byId,
  type Gate,
  type GateListener,
  MAX_PENDING,
  RECLAIM_MS,
  type ShardRef,
  type ShardState,
  shardName,
  TAKE_CLAIMS,
} from './gate.js';
import type { PaceRequest } from './pace.js';
import { type Connection, checkRedis, connectRedis, timeOf } from './redis-connection.js';
import { defineScripts, keyOf, type LotReply, type Scripts, type StateReply } from './redis-scripts.js';
import { decodeClaims, encodeAttempts, encodeBuyer, encodeClaims } from './redis-text.js';

export interface RedisGateOptions {
  url: string;
  namespace: string;
  onError(error: Error): void;
  /** Stands in for the server's clock. */
  clock?: () => number;
}

/** For what belongs to no sale. No uid is in lower case. */
const [WRITES, PAYING] = [
  { uid: 'writes', index: 0 },
  { uid: 'paying', index: 0 },
];

function toState([seq, tag, status, free, pendingClaims, buyers, queueEntries]: StateReply): ShardState {
  return { head: { seq: Number(seq), tag }, status, free, pendingClaims, buyers, queued: queueEntries > 0 };
}

function toBatch(lots: LotReply[], claims = lots.flatMap(([, price, text]) => decodeClaims(price, text))): Batch {
  return { receipts: lots.map(([entryId]) => entryId), claims };
}

/** The gate that instances share. */
export class RedisGate implements Gate {
  readonly #scripts: Scripts;
  readonly #queuedChannel: string;
  readonly #settledChannel: string;
  /** Starts each message, so that an instance can skip its own. */
  readonly #sender = randomUUID();

  private constructor(
    private readonly redis: Connection,
    private readonly subscriber: Connection,
    private readonly options: RedisGateOptions,
  ) {
    this.#scripts = defineScripts(redis, options.namespace);
    this.#queuedChannel = `${options.namespace}:queued`;
    this.#settledChannel = `${options.namespace}:settled`;
  }

  static async open(options: RedisGateOptions): Promise<RedisGate> {
    const redis = await connectRedis(options.url, options.onError);
    let subscriber: Connection | undefined;
    try {
      await checkRedis(redis);
      subscriber = await connectRedis(options.url, options.onError);
      const gate = new RedisGate(redis, subscriber, options);
      await subscriber.subscribe(gate.#queuedChannel, gate.#settledChannel);
      return gate;
    } catch (error) {
      redis.disconnect();
      subscriber?.disconnect();
      throw error;
    }
  }

  async now(): Promise<number> {
    return this.options.clock?.() ?? timeOf(this.redis);
  }

  async admit(shard: ShardRef, attempts: Attempt[], buyerRate: number, takes = false): Promise<Admissions | null> {
    const [columns, lines] = encodeAttempts(attempts);
    const reply = await this.#scripts.admit(
      shard,
      columns,
      lines,
      buyerRate,
      MAX_PENDING,
      takes ? TAKE_CLAIMS : 0,
      this.#queuedChannel,
      shardName(shard),
      this.options.clock?.() ?? '',
    );
    if (!reply) return null;
    const [seq, tag, free, price, text, lots] = reply;
    const unitAmount = Number(price);
    const verdicts = text.split(',');
    const admitted: Claim[] = [];
    const admissions = attempts.map(({ id, buyerId, quantity, key }, i): Admission => {
      const verdict = verdicts[i] as string;
      if (verdict === 'admitted') {
        const claim = { id, buyerId, quantity, key, unitAmount };
        admitted.push(claim);
        return { verdict, claim };
      }
      if (!verdict.includes(':')) return { verdict } as Admission;
      return { verdict: 'queued', claim: decodeClaims(...(verdict.split(':') as [string, string]))[0] as Claim };
    });
    // No lot is a full batch, so one that was taken alone is the last in the queue: the one just admitted.
    const taken = toBatch(lots, lots.length === 1 ? admitted : undefined);
    return { head: { seq: Number(seq), tag }, free, admissions, taken };
  }

  async apply(shard: ShardRef, { after, head, free, rules, placed, moved }: Delta, open: boolean): Promise<ShardState> {
    const reply = await this.#scripts.apply(
      shard,
      after.seq,
      after.tag,
      head.seq,
      head.tag,
      free,
      Number(open),
      encodeClaims(placed),
      Array.from(moved, ([buyerId, units]) => `${encodeBuyer(buyerId)} ${units}`).join('\n'),
      ...(rules
        ? [rules.startsAt, rules.endsAt ?? '', Number(rules.paused), rules.limitPerBuyer, rules.unitAmount]
        : []),
    );
    return toState(reply);
  }

  async take(shard: ShardRef): Promise<Batch> {
    return toBatch(await this.#scripts.take(shard, TAKE_CLAIMS, RECLAIM_MS));
  }

  async settle(shard: ShardRef, { claims, receipts }: Batch, seq: number, message?: () => string): Promise<boolean> {
    const args = [
      seq,
      encodeClaims(claims),
      receipts.join(' '),
      this.#settledChannel,
      message ? this.#sender + message() : '',
    ];
    return (await this.#scripts.settle(shard, ...args)) === 1;
  }

  async state(shard: ShardRef): Promise<ShardState> {
    return toState(await this.#scripts.state(shard));
  }

  async pendingOf(shard: ShardRef, buyerIds: string[]): Promise<Claim[]> {
    const found = await this.#scripts.pending(shard, JSON.stringify(buyerIds.map(encodeBuyer)));
    return found.flatMap((claim) => decodeClaims(...claim)).sort(byId);
  }

  async unitsOf(shard: ShardRef, buyerIds: string[]): Promise<number[]> {
    const key = keyOf(this.options.namespace, shard, 'units');
    return (await this.redis.hmget(key, ...buyerIds.map(encodeBuyer))).map((record) =>
      Number.parseInt(record ?? '0', 10),
    );
  }

  async drop(shard: ShardRef, { seq, tag }: Head, onlyIdle: boolean): Promise<boolean> {
    return (await this.#scripts.drop(shard, seq, tag, Number(onlyIdle))) === 1;
  }

  async ration(names: string[], rate: number): Promise<boolean[]> {
    const verdicts = await this.#scripts.ration(WRITES, JSON.stringify(names), rate, this.options.clock?.() ?? '');
    return Array.from(verdicts, (verdict) => verdict === '1');
  }

  async pace(name: string, { intervalMs, maxWaitMs, queueMs }: PaceRequest): Promise<number | null> {
    const keys = { uid: `pace-${name}`, index: 0 };
    const waitMs = await this.#scripts.pace(keys, intervalMs, maxWaitMs ?? '', queueMs, this.options.clock?.() ?? '');
    return waitMs < 0 ? null : waitMs;
  }

  async markPaying(orderIds: string[], forMs: number): Promise<void> {
    await this.#scripts.paying(PAYING, JSON.stringify(orderIds), forMs, this.options.clock?.() ?? '');
  }

  paying(): Promise<string[]> {
    return this.#scripts.paying(PAYING, '[]', 0, this.options.clock?.() ?? '');
  }

  listen(listener: GateListener): void {
    this.subscriber.on('message', (channel: string, message: string) => {
      if (channel === this.#queuedChannel) {
        const [uid = '', index] = message.split(':');
        listener.queued({ uid, index: Number(index) });
      } else if (!message.startsWith(this.#sender)) {
        listener.settled(message.slice(this.#sender.length));
      }
    });
  }

  async close(): Promise<void> {
    this.subscriber.disconnect();
    this.redis.disconnect();
  }
}
