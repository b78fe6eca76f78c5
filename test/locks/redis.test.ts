import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { LockLostError, multiLocks, redisLocks, redlock } from '../../src/locks/index.js';
import { hasRedis, useRedis } from '../support/backends.js';
import { startRedis } from '../support/servers.js';
import { sleep, until } from '../support/wait.js';
import { deferIn, lockContract, taken } from './contract.js';
import { openLocks, openRedis } from './open.js';

const KEY = 'doorbuster-locks:lock:';

describe.skipIf(!hasRedis)('locks on Redis', () => {
  const servers = [useRedis(), useRedis(), useRedis()] as const;
  const [server] = servers;
  const urls = (count: number) => servers.slice(0, count).map((each) => each().url);
  const single = () => ({ kind: 'redis' as const, urls: urls(1) });

  describe('one server', () => lockContract(single));
  describe('multi-lock', () => lockContract(() => ({ kind: 'multi', urls: urls(2) })));
  describe('Redlock', () => lockContract(() => ({ kind: 'redlock', urls: urls(3) })));

  it('leases for 30 s unless told otherwise', async (context) => {
    const locks = redisLocks(openRedis(server().url, deferIn(context)));
    const leftMs = await locks.withLock('default', () => server().call('PTTL', `${KEY}default`));
    expect(leftMs).toBeGreaterThan(15_000);
    expect(leftMs).toBeLessThanOrEqual(30_000);
  });

  it('wakes a waiter by pub/sub, also after its subscription was cut', async (context) => {
    const [mine, theirs] = [await openLocks(single(), deferIn(context)), await openLocks(single(), deferIn(context))];
    const stopsAsking = async () => {
      await server().call('CONFIG', 'RESETSTAT');
      await sleep(300);
      return !String(await server().call('INFO', 'commandstats')).includes('cmdstat_eval');
    };
    const lock = await taken(theirs.tryLock('woken'));
    const waiting = mine.withLock('woken', () => 'woken');
    await until(async () => Number(await server().call('CLIENT', 'KILL', 'TYPE', 'pubsub')) > 0);
    await until(stopsAsking);
    await lock.release();
    expect(await waiting).toBe('woken');
  });

  it('notices a wipe, and still gives a greater token after it', async (context) => {
    const locks = await openLocks(single(), deferIn(context));
    let token = Infinity;
    const wiped = locks.withLock('wiped', (lock) => {
      token = lock.token;
      return server().call('FLUSHALL');
    });
    await expect(wiped).rejects.toThrow(LockLostError);
    expect((await taken(locks.tryLock('wiped'))).token).toBeGreaterThan(token);
  });

  it('aborts the signal when a renewal finds another owner', async (context) => {
    const lock = await taken((await openLocks(single(), deferIn(context), 4000)).tryLock('stolen'));
    const lost = once(lock.signal, 'abort');
    await server().call('SET', `${KEY}stolen`, 'someone else');
    await lost;
    expect(lock.signal.reason.message).toBe('The lock "stolen" was lost: the server no longer had it.');
    await lock.release();
    expect(await server().call('GET', `${KEY}stolen`)).toBe('someone else');
  });

  it('sees that the lease ran out while the event loop was blocked', async (context) => {
    const locks = await openLocks(single(), deferIn(context));
    const lock = await taken(locks.tryLock('blocked', { leaseMs: 300, waitMs: 60_000 }));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 350);
    expect(lock.signal.aborted).toBe(true);
  });

  it('gives up a multi-lock that one member refuses', async (context) => {
    const locks = await openLocks({ kind: 'multi', urls: urls(2) }, deferIn(context));
    await servers[1]().call('SET', `${KEY}half`, 'someone else');
    expect(await locks.tryLock('half')).toBeUndefined();
    expect(await server().call('EXISTS', `${KEY}half`)).toBe(0);
  });

  it('keeps Redlock and its tokens through the loss of a minority, and grants nothing without a majority', async (context) => {
    const defer = deferIn(context);
    const [a, b, c] = [await startRedis(), await startRedis(), await startRedis()];
    defer(() => Promise.all([a.stop(), b.stop(), c.stop()]));
    const place = { kind: 'redlock' as const, urls: [a.url, b.url, c.url] };
    const locks = await openLocks(place, defer);
    // As if the clock of a were years ahead.
    await a.call('SET', 'doorbuster-locks:fence', '8000000000000000');
    await c.call('SET', `${KEY}vote`, 'someone else');
    const first = await locks.withLock('vote', ({ token }) => token);
    expect(first).toBe(8_000_000_000_000_001);

    await Promise.all([a.stop(), c.call('DEL', `${KEY}vote`)]);
    expect(await locks.withLock('vote', ({ token }) => token)).toBeGreaterThan(first);

    await b.stop();
    const hasty = redlock(
      place.urls.map((url) => openRedis(url, defer)),
      { serverTimeoutMs: 100 },
    );
    expect(await hasty.tryLock('vote')).toBeUndefined();
    await until(async () => (await c.call('EXISTS', `${KEY}vote`)) === 0);
  });

  it('names what is wrong with its input', async (context) => {
    const redis = openRedis(server().url, deferIn(context));
    const locks = redisLocks(redis);
    for (const name of ['', 'a\0', '\ud800', 'x'.repeat(201), 7]) {
      await expect(locks.tryLock(name as string)).rejects.toThrow("A lock's name must be");
    }
    await expect(locks.tryLock([])).rejects.toThrow('at least one name');
    await expect(locks.tryLock('a', { leaseMs: 30 })).rejects.toThrow('leaseMs must be');
    await expect(locks.tryLock('a', { waitMs: Number.NaN })).rejects.toThrow('waitMs must be');
    await expect(locks.withLock('a', {} as never)).rejects.toThrow('work is a function');
    expect(() => redisLocks(server().url as never)).toThrow('ioredis client');
    expect(() => redlock([redis])).toThrow('three or more');
    expect(() => redlock([redis, redis, redis])).toThrow('independent');
    expect(() => multiLocks([locks, locks])).toThrow('only once');
  });
});
