import { readFileSync } from 'node:fs';
import type { Redis } from 'ioredis';
import type { Request } from './backend.js';
import type { LocksOptions } from './locks.js';

export interface RedisLocksOptions extends LocksOptions {
  /** Starts every key and the channel. `doorbuster-locks` unless given. */
  prefix?: string;
}

export type Verdict = { token: number } | { leftMs: number };

type Script = (...args: (string | number)[]) => Promise<unknown>;

function define(redis: Redis, name: string): Script {
  const command = `doorbuster_lock_${name}`;
  const lua = readFileSync(new URL(`lua/${name}.lua`, import.meta.url), 'utf8');
  redis.defineCommand(command, { numberOfKeys: 2, lua });
  return Reflect.get(redis, command).bind(redis);
}

/** The three moves of a lock on one Redis. */
export class RedisLockServer {
  readonly channel: string;
  readonly #prefix: string;
  readonly #scripts: Record<'acquire' | 'renew' | 'release', Script>;

  constructor(redis: Redis, { prefix = 'doorbuster-locks' }: RedisLocksOptions) {
    if (typeof redis?.defineCommand !== 'function') throw new TypeError('Pass an ioredis client: new Redis(url).');
    this.#prefix = prefix;
    this.channel = `${prefix}:released`;
    this.#scripts = {
      acquire: define(redis, 'acquire'),
      renew: define(redis, 'renew'),
      release: define(redis, 'release'),
    };
  }

  async acquire(name: string, { owner, leaseMs }: Request): Promise<Verdict> {
    const [verdict, value] = (await this.#scripts.acquire(...this.#keys(name), owner, leaseMs)) as [string, unknown];
    return verdict === 'granted' ? { token: Number(value) } : { leftMs: Number(value) };
  }

  async renew(name: string, { owner, leaseMs }: Request, token: number): Promise<boolean> {
    return Number(await this.#scripts.renew(...this.#keys(name), owner, leaseMs, token)) === 1;
  }

  async release(name: string, { owner }: Request): Promise<boolean> {
    return Number(await this.#scripts.release(...this.#keys(name), owner, this.channel, name)) === 1;
  }

  #keys(name: string): string[] {
    return [`${this.#prefix}:lock:${name}`, `${this.#prefix}:fence`];
  }
}
