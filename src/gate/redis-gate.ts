import { randomUUID } from 'node:crypto';
import type { Delta } from '../domain/delta.js';
import type { Attempt, Claim } from '../domain/order.js';
import type { Head } from '../domain/sale.js';
import {
  type Admission,
  type Admissions,
  type Batch,
  type Gate,
  type GateListener,
  MAX_PENDING,
  RECLAIM_MS,
  type ShardRef,
  type ShardState,
  shardName,
  TAKE_CLAIMS,
} from './gate.js';
import { type Connection, checkRedis, connectRedis, timeOf } from './redis-connection.js';
import {
  decodeClaim,
  defineScripts,
  encodeAttempt,
  encodeBuyer,
  encodeClaims,
  keyOf,
  type Scripts,
  type StateReply,
} from './redis-scripts.js';

export interface RedisGateOptions {
  url: string;
  namespace: string;
  onError(error: Error): void;
  /** Stands in for the server's clock. */
  clock?: () => number;
}

function toState([seq, tag, status, free, pendingClaims, buyers, queueEntries]: StateReply): ShardState {
  return { head: { seq: Number(seq), tag }, status, free, pendingClaims, buyers, queued: queueEntries > 0 };
}

/** The gate that instances share. */
export class RedisGate implements Gate {
  readonly #scripts: Scripts;
  readonly #queuedChannel: string;
  readonly #settledChannel: string;
  /** Starts each notice, so that an instance can skip its own. */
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

  async admit(shard: ShardRef, attempts: Attempt[], buyerRate: number): Promise<Admissions | null> {
    const reply = await this.#scripts.admit(
      shard,
      attempts.map(encodeAttempt).join('\n'),
      buyerRate,
      MAX_PENDING,
      this.#queuedChannel,
      shardName(shard),
      this.options.clock?.() ?? '',
    );
    if (!reply) return null;
    const [seq, tag, amount, text] = reply;
    const unitAmount = Number(amount);
    const verdicts = text.split('\n');
    const admissions = attempts.map(({ id, buyerId, quantity, key }, i): Admission => {
      const verdict = verdicts[i] as string;
      if (verdict === 'admitted') return { verdict, claim: { id, buyerId, quantity, key, unitAmount } };
      return verdict.includes(' ') ? { verdict: 'queued', claim: decodeClaim(verdict) } : ({ verdict } as Admission);
    });
    return { head: { seq: Number(seq), tag }, admissions };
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
    const [receipts, text] = await this.#scripts.take(shard, TAKE_CLAIMS, RECLAIM_MS);
    return { receipts, claims: text === '' ? [] : text.split('\n').map(decodeClaim) };
  }

  async settle(shard: ShardRef, { claims, receipts }: Batch, seq: number, notice: () => string): Promise<boolean> {
    const args = [seq, encodeClaims(claims), receipts.join(' '), this.#settledChannel, this.#sender + notice()];
    return (await this.#scripts.settle(shard, ...args)) === 1;
  }

  async state(shard: ShardRef): Promise<ShardState> {
    return toState(await this.#scripts.state(shard));
  }

  async pendingOf(shard: ShardRef, buyerId: string): Promise<Claim[]> {
    const buyer = encodeBuyer(buyerId);
    const key = keyOf(this.options.namespace, shard, 'pending');
    return (await this.redis.zrangebylex(key, `[${buyer} `, `(${buyer}!`)).map(decodeClaim);
  }

  async unitsOf(shard: ShardRef, buyerIds: string[]): Promise<number[]> {
    const key = keyOf(this.options.namespace, shard, 'units');
    return (await this.redis.hmget(key, ...buyerIds.map(encodeBuyer))).map(Number);
  }

  async drop(shard: ShardRef, { seq, tag }: Head, onlyIdle: boolean): Promise<boolean> {
    return (await this.#scripts.drop(shard, seq, tag, Number(onlyIdle))) === 1;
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
