import type { Redis } from 'ioredis';
import { type Backend, type Grant, lessDrift, type Request } from './backend.js';
import { checkLease } from './checks.js';
import { Locks } from './locks.js';
import { RedisLockServer, type RedisLocksOptions } from './redis-server.js';
import { pollPauseMs, Waiting } from './waiting.js';

export interface RedlockOptions extends RedisLocksOptions {
  /** How long a silent server can hold up a vote that the others have not decided. 1 s unless given. */
  serverTimeoutMs?: number;
}

/** `unknown`: too few servers answered to tell. */
type Vote = 'yes' | 'no' | 'unknown';

class RedlockBackend implements Backend {
  readonly #waiting = new Waiting();
  readonly #majority: number;

  constructor(
    private readonly servers: RedisLockServer[],
    private readonly timeoutMs: number,
  ) {
    this.#majority = Math.floor(servers.length / 2) + 1;
  }

  acquire(name: string, request: Request): Promise<Grant | undefined> {
    let round = 0;
    // An owner for each round, so that a slow server's late release of one round cannot undo the next.
    const attempt = () => this.#attempt(name, { ...request, owner: `${request.owner}:${round++}` });
    return this.#waiting.until(name, request.giveUp, attempt);
  }

  async close(): Promise<void> {}

  async #attempt(name: string, request: Request): Promise<Grant | number> {
    const askedAt = performance.now();
    const tokens: number[] = [];
    const taken = await this.#vote(async (server) => {
      const verdict = await server.acquire(name, request);
      if ('token' in verdict) tokens.push(verdict.token);
      return 'token' in verdict;
    });
    const token = Math.max(...tokens);
    const renew = () => this.#vote((server) => server.renew(name, request, token));
    // Sent to all, since a server that did not answer may have granted the lock.
    const release = () => this.#vote((server) => server.release(name, request));

    // The renewal leaves the token on a majority. Any later majority shares a server with it, and so gets a greater one.
    if (taken !== 'yes' || (await renew()) !== 'yes') {
      await release();
      return pollPauseMs();
    }
    return {
      token,
      askedAt,
      validMs: lessDrift(request.leaseMs),
      async renew() {
        const vote = await renew();
        if (vote === 'unknown') throw new Error('Too few of the Redis servers answered');
        return vote === 'yes';
      },
      async release() {
        return (await release()) !== 'no';
      },
    };
  }

  /** Ends as soon as the outcome is certain, so that a dead minority costs no time. */
  #vote(ask: (server: RedisLockServer) => Promise<boolean>): Promise<Vote> {
    const tally = { yes: 0, no: 0, unknown: 0 };
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.timeoutMs, 'unknown');
      const decide = (vote: Vote) => {
        clearTimeout(timer);
        resolve(vote);
      };
      const count = (vote: Vote) => {
        tally[vote]++;
        if (tally.yes >= this.#majority) decide('yes');
        else if (tally.no > this.servers.length - this.#majority) decide('no');
        else if (tally.yes + tally.no + tally.unknown === this.servers.length) decide('unknown');
      };
      for (const server of this.servers) {
        ask(server).then(
          (agrees) => count(agrees ? 'yes' : 'no'),
          () => count('unknown'),
        );
      }
    });
  }
}

/** Holds a name while a majority of these independent servers grant it. */
export function redlock(clients: Redis[], options: RedlockOptions = {}): Locks {
  if (!Array.isArray(clients) || clients.length < 3) throw new TypeError('Redlock needs three or more Redis servers.');
  const servers = clients.map((redis) => new RedisLockServer(redis, options));
  const addresses = clients.map(({ options: { path, host, port, name } }) => path ?? name ?? `${host}:${port}`);
  if (new Set(addresses).size < clients.length) {
    throw new TypeError('Two of these clients have the same Redis server. Redlock needs independent ones.');
  }
  const timeoutMs = checkLease('serverTimeoutMs', options.serverTimeoutMs ?? 1000);
  return Locks.over(new RedlockBackend(servers, timeoutMs), options);
}
