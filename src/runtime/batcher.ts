import { setImmediate as nextTurn } from 'node:timers/promises';

const MAX_BACKLOG = 50_000;

interface Work<Item> {
  maxBatch: number;
  /** All items of a batch were added under one key. Before it throws, it may take out those that it has dealt with. */
  run(batch: [Item, ...Item[]]): Promise<void>;
  /** Gets the batch that failed and all that waited behind it, which would only have met the same trouble later. */
  fail(items: Item[], error: unknown): void;
}

/** Batches without timers: what arrives under a key during one run forms the next. */
export class Batcher<Item> {
  readonly #waiting = new Map<string, Item[]>();
  #backlog = 0;

  constructor(private readonly work: Work<Item>) {}

  /** False if too much is waiting already. */
  add(key: string, item: Item): boolean {
    if (this.#backlog >= MAX_BACKLOG) return false;
    this.#backlog++;
    const items = this.#waiting.get(key);
    if (items) items.push(item);
    else void this.#drain(key, [item]);
    return true;
  }

  async #drain(key: string, items: Item[]): Promise<void> {
    this.#waiting.set(key, items);
    while (items.length > 0) {
      // Lets the requests that have already arrived be read, or a synchronous back end would never see a batch.
      await nextTurn();
      const batch = items.splice(0, this.work.maxBatch);
      this.#backlog -= batch.length;
      try {
        await this.work.run(batch as [Item, ...Item[]]);
      } catch (error) {
        this.#backlog -= items.length;
        this.work.fail(batch.concat(items.splice(0)), error);
      }
    }
    this.#waiting.delete(key);
  }
}
