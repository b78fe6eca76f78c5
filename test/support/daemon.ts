import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from './wait.js';

const folders = new Set<string>();
const children = new Set<ChildProcess>();

process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'doorbuster-test-'));
  folders.add(folder);
  return folder;
}

export function removeTempFolders(): void {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  folders.clear();
}

/** Below the range of outgoing connections, one of which could take the port while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 22_000);
    const server = createServer().listen(port, '127.0.0.1');
    const free = await once(server, 'listening').catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    if (free) return port;
  }
}

/** A server process that a test owns, and may kill and start again. */
export class Daemon {
  output = '';
  keepsOutput = true;
  #child: ChildProcess | undefined;
  #closed: Promise<unknown[]> = Promise.resolve([]);

  constructor(
    private readonly program: string,
    private readonly args: string[],
    private readonly isReady: (output: string) => unknown,
    private readonly options: SpawnOptions = {},
  ) {}

  get pid(): number {
    return this.#child?.pid ?? Number.NaN;
  }

  get running(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  async start(timeoutMs = 90_000): Promise<this> {
    const child = spawn(this.program, this.args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#child = child;
    this.#closed = once(child, 'close').finally(() => children.delete(child));
    children.add(child);
    const from = this.output.length;
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on('data', (data) => {
        if (this.keepsOutput) this.output += data;
      });
    }
    await until(() => !this.running || this.isReady(this.output.slice(from)), timeoutMs);
    if (this.running) return this;
    await this.#closed;
    throw new Error(`${this.program} did not start:\n${this.output}`);
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  /** Returns the exit code. */
  async stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    return (await this.#closed)[0] as number | null;
  }
}
