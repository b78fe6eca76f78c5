import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, type TestContext } from 'vitest';
import { type Lock, LockLostError, LockTimeoutError } from '../../src/locks/index.js';
import { Daemon, tempFolder } from '../support/daemon.js';
import { sleep, until } from '../support/wait.js';
import type { Job } from './holder.js';
import { type Defer, openLocks, type Place } from './open.js';

const HOLDER = fileURLToPath(new URL('holder.ts', import.meta.url));
const SHORT_LEASE_MS = 2000;
/** A busy machine may stall a process for two thirds of this without failing the watchdog's test. */
const WATCHED_LEASE_MS = 4000;
const PATIENT = { waitMs: 60_000 };

export const deferIn =
  ({ onTestFinished }: TestContext): Defer =>
  (undo) =>
    onTestFinished(async () => void (await undo()));

export async function taken(attempt: Promise<Lock | undefined>): Promise<Lock> {
  const lock = await attempt;
  if (!lock) throw new Error('The lock was not granted');
  return lock;
}

/** What every kind of lock promises. `mine` and `theirs` share nothing but the servers. */
export function lockContract(place: () => Place): void {
  async function setUp(context: TestContext, leaseMs?: number) {
    const defer = deferIn(context);
    const name = randomUUID();
    function startHolder(job: Partial<Job>): Promise<Daemon> {
      const args = ['--import', 'tsx', HOLDER, JSON.stringify({ place: place(), name, ...job })];
      const daemon = new Daemon(process.execPath, args, (output) => output.includes('ready'));
      defer(() => daemon.stop());
      return daemon.start();
    }
    return {
      name,
      startHolder,
      mine: await openLocks(place(), defer, leaseMs),
      theirs: await openLocks(place(), defer),
    };
  }
  const tokenOf = (holder: Daemon) => Number(/ready with (\d+)/.exec(holder.output)?.[1]);

  it.concurrent('renews a lock past its lease', async (context) => {
    const { name, mine, theirs } = await setUp(context, WATCHED_LEASE_MS);
    const lock = await taken(mine.tryLock(name));
    expect(await theirs.tryLock(name, { waitMs: WATCHED_LEASE_MS + 1000 })).toBeUndefined();
    expect(await lock.release()).toBe(true);
  });

  it.concurrent('lets one process in at a time, each with a greater token', async (context) => {
    const { startHolder } = await setUp(context);
    const turns = { count: 15, file: join(tempFolder(), 'turns') };
    const holders = await Promise.all([startHolder({ turns }), startHolder({ turns })]);
    for (const holder of holders) holder.signal('SIGUSR2');
    await until(() => holders.every((holder) => holder.output.includes('done') || !holder.running), 90_000);

    const log = readFileSync(turns.file, 'utf8');
    const tokens = [...new Set(log.match(/\d+/g))].sort((a, b) => Number(a) - Number(b));
    expect(tokens, holders.map(({ output }) => output).join()).toHaveLength(30);
    expect(log).toBe(tokens.map((token) => `in ${token}\nout ${token}\n`).join(''));
  });

  it.concurrent('frees the lock of a holder that was killed', async (context) => {
    const { name, mine, startHolder } = await setUp(context);
    const holder = await startHolder({ leaseMs: SHORT_LEASE_MS });
    await holder.stop('SIGKILL');
    expect((await taken(mine.tryLock(name, PATIENT))).token).toBeGreaterThan(tokenOf(holder));
  });

  it.concurrent('tells a holder that was paused past its lease, and keeps it from freeing the next', async (context) => {
    const { name, mine, theirs, startHolder } = await setUp(context);
    const holder = await startHolder({ leaseMs: SHORT_LEASE_MS });
    holder.signal('SIGSTOP');
    const lock = await taken(mine.tryLock(name, PATIENT));
    holder.signal('SIGCONT');
    await until(() => holder.output.includes('done'));

    expect(holder.output).toContain('LockLostError');
    expect(lock.token).toBeGreaterThan(tokenOf(holder));
    expect(await theirs.tryLock(name, { waitMs: 300 })).toBeUndefined();
    expect(await lock.release()).toBe(true);
  });

  it.concurrent('ends a lease that was given', async (context) => {
    const { name, mine, theirs } = await setUp(context);
    const lock = await taken(mine.tryLock(name, { leaseMs: SHORT_LEASE_MS, ...PATIENT }));
    await taken(theirs.tryLock(name, PATIENT));
    expect(lock.signal.reason).toBeInstanceOf(LockLostError);
    expect(await lock.release()).toBe(false);
    expect(await mine.tryLock(name)).toBeUndefined();
  });

  it.concurrent('is reentrant for the work that holds it, and for nothing else', async (context) => {
    const { name, mine, theirs } = await setUp(context);
    const inside = new EventTarget();
    const outsider = once(inside, 'holding').then(() => mine.tryLock(name));
    await mine.withLock(name, async (outer) => {
      await sleep(1);
      expect(await mine.withLock(name, (inner) => inner.token)).toBe(outer.token);
      const again = await taken(mine.tryLock(name));
      await Promise.all([again.release(), again.release()]);
      expect(await theirs.tryLock(name)).toBeUndefined();
      inside.dispatchEvent(new Event('holding'));
      expect(await outsider).toBeUndefined();
    });
    await taken(theirs.tryLock(name, PATIENT));
  });

  it.concurrent('stops waiting at a time limit, a signal or close, and leaves nothing behind', async (context) => {
    const { name, mine, theirs } = await setUp(context);
    await taken(theirs.tryLock(name));
    const never = () => expect.unreachable();
    await expect(mine.withLock(name, never, { waitMs: 100 })).rejects.toThrow(LockTimeoutError);
    await expect(mine.withLock(name, never, { signal: AbortSignal.timeout(100) })).rejects.toThrow('timeout');
    const closedOn = expect(theirs.withLock(name, never)).rejects.toThrow('closed');
    await theirs.close();
    await closedOn;
    await expect(mine.withLock(name, () => Promise.reject(new Error('no luck')), PATIENT)).rejects.toThrow('no luck');
    await taken(mine.tryLock(name, PATIENT));
  });

  it.concurrent('takes several names or none, in any order without deadlock', async (context) => {
    const { name, mine, theirs } = await setUp(context);
    const [a, b] = [`${name}-a`, `${name}-b`];
    const blocker = await taken(theirs.tryLock(b));
    expect(await mine.tryLock([a, b])).toBeUndefined();
    await theirs.withLock(a, () => blocker.release(), PATIENT);

    const both = [mine.withLock([a, b], ({ tokens }) => tokens), theirs.withLock([b, a], ({ tokens }) => tokens)];
    expect((await Promise.all(both)).flat()).toHaveLength(4);
  });

  it.concurrent('tells names apart byte for byte', async (context) => {
    const { name, mine } = await setUp(context);
    const names = ['a', 'A', 'a ', '/..', "\\'?", '秒杀🛒'].map((end) => name + end);
    for (const each of ['..', ...names]) expect(await mine.tryLock(each), each).toBeDefined();
  });
}
