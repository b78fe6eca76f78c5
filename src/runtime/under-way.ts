import { withDeadline } from './deadline.js';

/** Work that a job has started and need not wait for. A sale that is stuck then holds up only its own work. */
export class UnderWay {
  readonly #work = new Set<Promise<unknown>>();

  constructor(private readonly onError: (error: unknown) => void) {}

  /** Resolves with undefined if the work fails. */
  add<Result>(work: Promise<Result>): Promise<Result | undefined> {
    const tracked = work.catch((error) => void this.onError(error)).finally(() => this.#work.delete(tracked));
    this.#work.add(tracked);
    return tracked;
  }

  /** Adds the work, and waits for it for a while. What has not finished by then gives undefined. */
  async waitAWhile<Result>(works: Promise<Result>[], ms: number): Promise<(Result | undefined)[]> {
    const results: (Result | undefined)[] = works.map(() => undefined);
    const all = works.map(async (work, i) => {
      results[i] = await this.add(work);
    });
    await withDeadline(Promise.all(all), ms, 'Waiting').catch(() => {});
    return results;
  }

  async finish(): Promise<void> {
    while (this.#work.size > 0) await Promise.all(this.#work);
  }
}
