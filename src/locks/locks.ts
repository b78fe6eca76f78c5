import { randomUUID } from 'node:crypto';
import { type Backend, lessDrift } from './backend.js';
import { checkLease, checkNames, checkWait } from './checks.js';
import { type Held, heldInContext, runAsOwner } from './context.js';
import { LockTimeoutError } from './errors.js';
import { Holding } from './holding.js';
import { type Lock, leaveAll, lockOver } from './lock.js';

const WATCHDOG_LEASE_MS = 30_000;

export interface LocksOptions {
  /** The lease that the watchdog renews, each time a third of it has passed. 30 s unless given. */
  watchdogLeaseMs?: number;
}

export interface LockOptions {
  /** How long to wait for the lock. Unless given, `tryLock` does not wait and `withLock` has no limit. */
  waitMs?: number;
  /** Ends the lock after this long, with no watchdog. */
  leaseMs?: number;
  /** Ends the wait, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

interface Member {
  backend: Backend;
  watchdogLeaseMs: number;
}

/** The one interface to every kind of lock. Given several names, it takes all of them or none. */
export class Locks {
  readonly #waits = new Map<AbortController, Promise<unknown>>();
  readonly #held = new Set<Holding>();
  #closed: Error | undefined;

  private constructor(
    private readonly members: Member[],
    private readonly ownBackend?: Backend,
  ) {}

  static over(backend: Backend, { watchdogLeaseMs = WATCHDOG_LEASE_MS }: LocksOptions): Locks {
    return new Locks([{ backend, watchdogLeaseMs: checkLease('watchdogLeaseMs', watchdogLeaseMs) }], backend);
  }

  static allOf(several: Locks[]): Locks {
    const members = several.flatMap((locks) => locks.members);
    if (members.length === 0 || new Set(members).size < members.length) {
      throw new TypeError('A multi-lock needs at least one member, and each only once.');
    }
    return new Locks(members);
  }

  /** The lock, or undefined if it stayed taken for `waitMs`. */
  async tryLock(names: string | string[], options: LockOptions = {}): Promise<Lock | undefined> {
    return (await this.#acquire(checkNames(names), options.waitMs ?? 0, options))?.lock;
  }

  /** Runs the work under the lock. If the lock was lost meanwhile, it rejects even though the work succeeded. */
  async withLock<Result>(
    names: string | string[],
    work: (lock: Lock) => Result | Promise<Result>,
    options: LockOptions = {},
  ): Promise<Result> {
    if (typeof work !== 'function')
      throw new TypeError('Call withLock(name, work, options), where work is a function.');
    const taken = await this.#acquire(checkNames(names), options.waitMs ?? Infinity, options);
    if (!taken) throw new LockTimeoutError(`The lock "${names}" was still taken after ${options.waitMs} ms.`);
    const { lock, held } = taken;
    const result = await runAsOwner(held, () => work(lock)).finally(() => lock.release());
    lock.signal.throwIfAborted();
    return result;
  }

  /** Ends all waits and gives up all locks. Clients and pools that were passed in stay open. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = new Error('These locks are closed.');
    for (const wait of this.#waits.keys()) wait.abort();
    await Promise.allSettled(this.#waits.values());
    await Promise.all(Array.from(this.#held, (holding) => holding.revoke('its locks were closed')));
    await this.ownBackend?.close();
  }

  async #acquire(names: string[], waitMs: number, { leaseMs, signal }: LockOptions) {
    checkWait(waitMs);
    if (leaseMs !== undefined) checkLease('leaseMs', leaseMs);
    this.#throwIfStopped(signal);

    const wait = new AbortController();
    // With a reason, since the default one captures a stack for every tryLock.
    const giveUp = () => wait.abort('given up');
    const timer = waitMs > 0 && waitMs < Infinity ? setTimeout(giveUp, waitMs) : undefined;
    if (waitMs === 0) giveUp();
    signal?.addEventListener('abort', giveUp);
    const taking = this.#takeAll(names, leaseMs, wait.signal).then(async (held) => {
      if (held && (this.#closed || signal?.aborted)) await leaveAll(held);
      this.#throwIfStopped(signal);
      if (!held) return undefined;
      for (const { holding } of held) this.#remember(holding);
      return { held, lock: lockOver(names, held) };
    });
    this.#waits.set(wait, taking);
    return taking.finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      this.#waits.delete(wait);
    });
  }

  #remember(holding: Holding): void {
    this.#held.add(holding);
    void holding.ended.then(() => this.#held.delete(holding));
  }

  #throwIfStopped(signal: AbortSignal | undefined): void {
    if (this.#closed) throw this.#closed;
    signal?.throwIfAborted();
  }

  async #takeAll(names: string[], leaseMs: number | undefined, giveUp: AbortSignal): Promise<Held[] | undefined> {
    // One order for everyone, or two callers could each hold what the other waits for.
    const wanted = [...new Set(names)].sort().flatMap((name) => this.members.map((member) => ({ name, member })));
    do {
      const held: Held[] = [];
      let isWhole = false;
      try {
        for (const { name, member } of wanted) {
          const holding = await take(member, name, leaseMs, giveUp);
          if (!holding) return undefined;
          held.push({ backend: member.backend, holding });
        }
        // The first lease may have run out during the wait for the last lock.
        isWhole = held.every(({ holding }) => !holding.signal.aborted);
        if (isWhole) return held;
      } finally {
        if (!isWhole) await leaveAll(held);
      }
    } while (!giveUp.aborted);
    return undefined;
  }
}

async function take(member: Member, name: string, leaseMs: number | undefined, giveUp: AbortSignal) {
  const own = heldInContext(member.backend, name);
  if (own?.enter()) return own;
  const request = { owner: randomUUID(), leaseMs: leaseMs ?? member.watchdogLeaseMs, giveUp };
  const grant = await member.backend.acquire(name, request);
  return grant && new Holding(name, grant, leaseMs === undefined ? undefined : lessDrift(leaseMs));
}

/** Holds a name only when every member grants it. All processes must list the members in the same order. */
export function multiLocks(members: Locks[]): Locks {
  return Locks.allOf(members);
}
