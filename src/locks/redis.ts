import type { Redis } from 'ioredis';
import { type Backend, type Grant, lessDrift, type Request } from './backend.js';
import { Locks } from './locks.js';
import { RedisLockServer, type RedisLocksOptions } from './redis-server.js';
import { pollPauseMs, Waiting } from './waiting.js';

class RedisBackend implements Backend {
  readonly #waiting = new Waiting();
  #subscriber: Redis | undefined;
  #isListening = false;

  constructor(
    private readonly redis: Redis,
    private readonly server: RedisLockServer,
  ) {}

  acquire(name: string, request: Request): Promise<Grant | undefined> {
    return this.#waiting.until(name, request.giveUp, async () => {
      const askedAt = performance.now();
      const verdict = await this.server.acquire(name, request);
      if ('token' in verdict) {
        return {
          token: verdict.token,
          askedAt,
          validMs: lessDrift(request.leaseMs),
          renew: () => this.server.renew(name, request, verdict.token),
          release: () => this.server.release(name, request),
        };
      }
      if (!request.giveUp.aborted) this.#subscriber ??= this.#listen();
      // Nobody announces that a lease ran out.
      return this.#isListening && verdict.leftMs >= 0 ? verdict.leftMs : pollPauseMs();
    });
  }

  async close(): Promise<void> {
    this.#subscriber?.disconnect();
  }

  /** Waiters poll while there is no subscription, and look again at each change: pub/sub keeps nothing for them. */
  #listen(): Redis {
    const subscriber = this.redis.duplicate({ lazyConnect: false, autoResubscribe: false });
    const setListening = (isListening: boolean) => {
      this.#isListening = isListening;
      this.#waiting.wakeAll();
    };
    const deaf = () => setListening(false);
    subscriber.on('ready', () => subscriber.subscribe(this.server.channel).then(() => setListening(true), deaf));
    subscriber.on('close', deaf).on('error', deaf);
    return subscriber.on('message', (_channel, name) => this.#waiting.wake(name));
  }
}

/** Locks on one Redis. The first wait opens a second connection, which `close` ends. */
export function redisLocks(redis: Redis, options: RedisLocksOptions = {}): Locks {
  return Locks.over(new RedisBackend(redis, new RedisLockServer(redis, options)), options);
}
