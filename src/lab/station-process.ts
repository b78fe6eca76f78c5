import { fork } from 'node:child_process';
import { withDeadline } from '../runtime/deadline.js';
import type { Station } from './station.js';

const CALL_TIMEOUT_MS = 60_000;

export interface Call {
  method: keyof Station;
  args: unknown[];
}

export type Reply = { value: unknown } | { error: string };

/** A Station in a process of its own. It takes one call at a time, and none after its first failure. */
export class StationProcess {
  // Detached, so that Ctrl-C reaches only the parent, which has the cleaning up to do. It exits when the parent does.
  readonly #child = fork(new URL('station-main.js', import.meta.url), {
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    detached: true,
  });
  readonly #exited: Promise<void>;
  #pending: { resolve(value: unknown): void; reject(error: Error): void } | undefined;
  #failure: Error | undefined;

  constructor() {
    this.#child.on('message', (reply: Reply) => {
      if ('error' in reply) this.#fail(reply.error);
      else this.#pending?.resolve(reply.value);
    });
    this.#exited = new Promise((resolve) => {
      this.#child.on('error', (error) => {
        this.#fail(error.message);
        if (this.#child.pid === undefined) resolve();
      });
      this.#child.on('exit', (code, signal) => {
        this.#fail(`A selling process ended with ${signal ?? `code ${code}`}`);
        resolve();
      });
    });
  }

  call<Method extends keyof Station>(method: Method, ...args: Parameters<Station[Method]>) {
    const answer = new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#pending = { resolve, reject };
      this.#child.send({ method, args } satisfies Call);
    });
    return withDeadline(answer, CALL_TIMEOUT_MS, `The step "${method}"`) as ReturnType<Station[Method]>;
  }

  /** Nothing of the run is worth keeping, and a strategy that hangs must not hold up the cleaning. */
  kill(): Promise<void> {
    this.#child.kill('SIGKILL');
    return this.#exited;
  }

  #fail(message: string): void {
    this.#failure ??= new Error(message);
    this.#pending?.reject(this.#failure);
  }
}
