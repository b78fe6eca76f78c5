import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { zooKeeperLocks } from '../../src/locks/index.js';
import { loadOptional } from '../../src/locks/optional.js';
import { describeWith } from '../support/needs.js';
import { until } from '../support/wait.js';
import { startZooKeeper, ZOOKEEPER, type ZooKeeperServer } from '../support/zookeeper.js';
import { deferIn, lockContract, taken } from './contract.js';
import { openLocks } from './open.js';

describeWith(ZOOKEEPER, 'locks on ZooKeeper', () => {
  let server: ZooKeeperServer;
  beforeAll(async () => {
    server = await startZooKeeper();
  });
  afterAll(() => server.stop());
  const place = () => ({ kind: 'zookeeper' as const, url: server.url });
  const inLine = async (name: string) => (await server.ask('dump')).split(`/doorbuster-locks/${name}/`).length - 1;

  describe('contract', () => lockContract(place));

  it('serves waiters in the order in which they came', async (context) => {
    const first = await taken((await openLocks(place(), deferIn(context))).tryLock('fair'));
    const served: number[] = [];
    const waits: Promise<unknown>[] = [];
    for (const number of [1, 2, 3, 4, 5]) {
      waits.push((await openLocks(place(), deferIn(context))).withLock('fair', () => served.push(number)));
      await until(async () => (await inLine('fair')) === number + 1);
    }
    await first.release();
    await Promise.all(waits);
    expect(served).toEqual([1, 2, 3, 4, 5]);
  });

  it('keeps a place in line, and finishes a release, across a restart of the server', async (context) => {
    const lock = await taken((await openLocks(place(), deferIn(context))).tryLock('restart'));
    const waiting = (await openLocks(place(), deferIn(context))).withLock('restart', ({ token }) => token);
    // The watch is set only after the waiter has heard that its node was made.
    await until(async () => (await server.ask('wchp')).includes('/restart/'));
    await server.daemon.stop();
    await lock.release();
    await server.daemon.start();
    expect(await waiting).toBeGreaterThan(lock.token);
  });

  it('opens a new session after one has expired', async (context) => {
    const locks = await openLocks(place(), deferIn(context), 1000);
    await until(() => locks.tryLock('expiry'));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2200);
    await until(() => locks.tryLock('expiry'));
    expect(await inLine('expiry')).toBe(1);
  });
});

it('refuses an address or a root that ZooKeeper would not understand', () => {
  expect(() => zooKeeperLocks('zk://user:secret@host')).toThrow(/^Give ZooKeeper's servers as host:port/);
  expect(() => zooKeeperLocks('127.0.0.1:2181', { root: 'locks/' })).toThrow('root must be');
});

it('says how to install a client that is missing', async () => {
  const name = 'no-such-client';
  await expect(loadOptional(name, () => import(name))).rejects.toThrow('npm install no-such-client');
});
