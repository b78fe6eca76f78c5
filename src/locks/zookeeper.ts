import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend, Grant, Request } from './backend.js';
import { checkLease } from './checks.js';
import { Locks } from './locks.js';
import { allow, isFault, ZooKeeperSession } from './zookeeper-session.js';

const RETRY_MS = 100;

export interface ZooKeeperLocksOptions {
  /** The node under which the locks live. `/doorbuster-locks` unless given. */
  root?: string;
  /** How long a silent holder keeps its locks. 30 s unless given, and the server may change it. */
  sessionTimeoutMs?: number;
}

const numberOf = (child: string) => Number(child.slice(child.indexOf('_') + 1));

/** One caller in the queue for a lock: an ephemeral node, numbered by the server. */
class Waiter {
  #node: string | undefined;

  constructor(
    private readonly session: ZooKeeperSession,
    private readonly line: string,
    private readonly owner: string,
  ) {}

  async waitForTurn(giveUp: AbortSignal): Promise<Grant | undefined> {
    const node = await this.#join();
    for (;;) {
      try {
        const line = (await this.session.children(this.line)).sort((a, b) => numberOf(a) - numberOf(b));
        const position = line.findIndex((child) => child.startsWith(this.owner));
        if (position <= 0) return await this.#grant(node);
        // Only the one in front, so that a release wakes one waiter.
        await this.session.watch(`${this.line}/${line[position - 1]}`, giveUp);
      } catch (error) {
        // The node is kept while the session lives.
        if (!isFault(error, 'CONNECTION_LOSS') || giveUp.aborted) throw error;
        await sleep(RETRY_MS);
      }
      if (giveUp.aborted) return undefined;
    }
  }

  /** False if the node had gone. A node left in a live session would block the lock for good, so this keeps trying. */
  async leave(): Promise<boolean> {
    try {
      // The reply to our create may have been lost. The owner in the node's name finds it all the same.
      const own = (await this.#ownNode()) ?? '';
      const wasThere = own !== '' && (await this.session.remove(own).catch(allow('NO_NODE')));
      await this.session.remove(this.line).catch(() => {});
      return wasThere === true;
    } catch (error) {
      if (!isFault(error, 'CONNECTION_LOSS')) return false;
      setTimeout(() => this.leave(), RETRY_MS).unref();
      return true;
    }
  }

  async #ownNode(): Promise<string | undefined> {
    if (this.#node) return this.#node;
    const child = (await this.session.children(this.line)).find((name) => name.startsWith(this.owner));
    return child && `${this.line}/${child}`;
  }

  /** The last to leave a line removes it, and may do so between our two steps. */
  async #join(): Promise<string> {
    while (!this.#node) {
      await this.session.make(this.line).catch((error) => {
        if (isFault(error, 'NO_NODE')) return this.session.makePath(this.line);
        return allow('NODE_EXISTS')(error);
      });
      this.#node = await this.session.makeEphemeralSequential(`${this.line}/${this.owner}_`).catch(allow('NO_NODE'));
    }
    return this.#node;
  }

  async #grant(node: string): Promise<Grant> {
    const askedAt = performance.now();
    // The node's own number starts again when its line is removed. The transaction's never does.
    const token = await this.session.createdBy(node);
    if (token === undefined) throw new Error(`Someone removed ${node} from ZooKeeper`);
    return {
      token,
      askedAt,
      // The margin that ZooKeeper's Java client keeps before it stops trusting a silent server.
      validMs: (this.session.timeoutMs * 2) / 3,
      renew: async () => (await this.session.createdBy(node).catch(allow('SESSION_EXPIRED'))) !== undefined,
      release: () => this.leave(),
    };
  }
}

class ZooKeeperBackend implements Backend {
  #session: Promise<ZooKeeperSession> | undefined;

  constructor(
    private readonly open: () => Promise<ZooKeeperSession>,
    private readonly root: string,
  ) {}

  async acquire(name: string, { owner, giveUp }: Request): Promise<Grant | undefined> {
    // A node's name cannot hold a slash, or be only dots.
    const line = `${this.root}/${encodeURIComponent(name).replaceAll('.', '%2E')}`;
    const waiter = new Waiter(await this.#liveSession(), line, owner);
    let grant: Grant | undefined;
    try {
      grant = await waiter.waitForTurn(giveUp);
      return grant;
    } finally {
      if (!grant) await waiter.leave();
    }
  }

  async close(): Promise<void> {
    (await this.#session?.catch(() => undefined))?.close();
  }

  async #liveSession(): Promise<ZooKeeperSession> {
    this.#session ??= this.open();
    const opening = this.#session;
    const forget = () => {
      if (this.#session === opening) this.#session = undefined;
    };
    opening.catch(forget);
    const session = await opening;
    if (!session.isOver) return session;
    forget();
    return this.#liveSession();
  }
}

/** Fair locks: first come, first served. `servers` is host:port, or several with commas between. */
export function zooKeeperLocks(servers: string, options: ZooKeeperLocksOptions = {}): Locks {
  const { root = '/doorbuster-locks', sessionTimeoutMs = 30_000 } = options;
  if (!/^[\w.-]+(:\d{1,5})?(,[\w.-]+(:\d{1,5})?)*$/.test(servers ?? '')) {
    throw new TypeError("Give ZooKeeper's servers as host:port, with commas between several.");
  }
  if (!/^(\/[\w-][\w.-]*)+$/.test(root)) throw new TypeError('root must be a path such as /shop/locks.');
  checkLease('sessionTimeoutMs', sessionTimeoutMs);
  return Locks.over(new ZooKeeperBackend(() => ZooKeeperSession.open(servers, sessionTimeoutMs), root), {});
}
