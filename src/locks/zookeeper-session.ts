import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Client, Event, Stat } from 'node-zookeeper-client';
import { loadOptional } from './optional.js';

const CONNECT_TIMEOUT_MS = 5000;
const EPHEMERAL_SEQUENTIAL = 3;

type Done<Value> = (error: unknown, value: Value) => void;

/** Whether the error is ZooKeeper's own, with one of these names. */
export function isFault(error: unknown, ...names: string[]): boolean {
  return names.includes(String((error as { name?: string } | null)?.name));
}

/** For `catch`: turns these faults into undefined. */
export function allow(...names: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!isFault(error, ...names)) throw error;
    return undefined;
  };
}

/** One session, with promises. It outlives lost connections until the server expires it. */
export class ZooKeeperSession {
  isOver = false;
  readonly #watchers = new Map<() => void, string>();
  #isConnected = false;
  #redial: NodeJS.Timeout | undefined;

  private constructor(private readonly client: Client) {
    client.on('state', ({ name }) => {
      this.#isConnected = name === 'SYNC_CONNECTED';
      if (name === 'EXPIRED') this.isOver = true;
      clearInterval(this.#redial);
      if (!this.#isConnected && !this.isOver)
        this.#redial = setInterval(() => this.#hangUp(), CONNECT_TIMEOUT_MS).unref();
      for (const wake of this.#watchers.keys()) wake();
    });
  }

  static async open(servers: string, sessionTimeout: number): Promise<ZooKeeperSession> {
    const library = await loadOptional('node-zookeeper-client', () => import('node-zookeeper-client'));
    const client = library.default.createClient(servers, { sessionTimeout, spinDelay: 250 });
    const session = new ZooKeeperSession(client);
    client.connect();
    try {
      await once(client, 'connected', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    } catch {
      session.close();
      throw new Error(`ZooKeeper at ${servers} did not answer within ${CONNECT_TIMEOUT_MS / 1000} s`);
    }
    return session;
  }

  /** As the server set it, which may not be what was asked for. */
  get timeoutMs(): number {
    return this.client.getSessionTimeout();
  }

  makePath(path: string): Promise<string> {
    return this.#call((done) => this.client.mkdirp(path, done));
  }

  make(path: string): Promise<string> {
    return this.#call((done) => this.client.create(path, done));
  }

  /** Returns the path, with the number that the server put at its end. */
  makeEphemeralSequential(path: string): Promise<string> {
    return this.#call((done) => this.client.create(path, EPHEMERAL_SEQUENTIAL, done));
  }

  children(path: string): Promise<string[]> {
    return this.#call((done) => this.client.getChildren(path, done));
  }

  /** The number of the transaction that made the node, if the node is there. */
  async createdBy(path: string): Promise<number | undefined> {
    const stat = await this.#call<Stat | null>((done) => this.client.exists(path, done));
    return stat ? Number(stat.czxid.readBigInt64BE()) : undefined;
  }

  async remove(path: string): Promise<true> {
    return this.#call((done) => this.client.remove(path, (error) => done(error, true)));
  }

  /** Waits until the node has changed or gone, the connection has changed, or the signal aborts. */
  async watch(path: string, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    let wake = () => {};
    // Only a call of ours finds out that the server has gone silent.
    const timer = setTimeout(() => wake(), this.timeoutMs);
    await new Promise<void>((resolve) => {
      wake = () => resolve();
      this.#watchers.set(wake, path);
      signal.addEventListener('abort', wake);
      // Unlike exists(), this leaves no watch behind on a node that has gone already.
      this.#call((done) => this.client.getData(path, this.#onChange, done)).catch(wake);
    });
    clearTimeout(timer);
    this.#watchers.delete(wake);
    signal.removeEventListener('abort', wake);
  }

  /** One function for all watches, since the client keeps each that it is given until the node changes. */
  readonly #onChange = (event: Event): void => {
    for (const [wake, path] of this.#watchers) if (path === event.path) wake();
  };

  /** The server then removes the session's ephemeral nodes. */
  close(): void {
    if (this.isOver) return;
    this.isOver = true;
    clearInterval(this.#redial);
    this.client.close();
    setTimeout(() => this.#hangUp(), this.#isConnected ? CONNECT_TIMEOUT_MS : 0).unref();
  }

  /**
   * The client has no read timeout, so it stays for ever with a server that takes its connection and says nothing, as
   * one that is starting can. It connects again, in the same session, only when its socket closes.
   */
  #hangUp(): void {
    (this.client as unknown as { connectionManager: { socket?: Socket } }).connectionManager.socket?.destroy();
  }

  /** The client would queue a call for as long as it has no connection. */
  #call<Value>(send: (done: Done<Value>) => void): Promise<Value> {
    return new Promise((resolve, reject) => {
      const fail = (name: string) => reject(Object.assign(new Error(`ZooKeeper reported ${name}`), { name }));
      if (this.isOver) return fail('SESSION_EXPIRED');
      if (!this.#isConnected) return fail('CONNECTION_LOSS');
      const timer = setTimeout(() => {
        this.#hangUp();
        fail('CONNECTION_LOSS');
      }, this.timeoutMs);
      send((error, value) => {
        clearTimeout(timer);
        if (error) fail((error as Error).name);
        else resolve(value);
      });
    });
  }
}
