import { type Crowd, Rush } from './crowd.js';
import { STRATEGIES } from './strategies/index.js';
import type { Scratch, Seller, Strategy, Tally } from './strategy.js';
import { Workbench } from './workbench.js';

/** What a selling process does when it is told to. The calls come in the order of the methods. */
export class Station {
  #bench!: Workbench;
  #strategy!: Strategy;
  #seller!: Seller;
  #rush!: Rush;

  async open(scratch: Scratch, name: string, index: number): Promise<void> {
    this.#strategy = STRATEGIES.find((strategy) => strategy.name === name) as Strategy;
    this.#bench = new Workbench(scratch, name, index);
    this.#seller = await this.#strategy.open(this.#bench);
  }

  createTables(): Promise<void> {
    return this.#bench.shop.createTables(this.#strategy.uniqueBuyer);
  }

  async stock(sale: number, units: number): Promise<void> {
    await this.#bench.shop.addSale(sale, units);
    await this.#seller.stock?.(sale, units);
  }

  async prepare(sale: number): Promise<void> {
    await this.#seller.prepare?.(sale);
    this.#bench.handledCount = 0;
    this.#bench.shop.lastCommitAt = 0;
  }

  async start(crowd: Crowd): Promise<void> {
    this.#rush = new Rush(crowd);
    this.#rush.run(this.#seller).catch(this.#bench.fail);
  }

  async progress() {
    if (this.#bench.fault) throw this.#bench.fault;
    return { answered: this.#rush.answered, queued: this.#rush.queued, handled: this.#bench.handledCount };
  }

  async timings() {
    const { startedAt, latenciesMs } = this.#rush;
    return { startedAt, lastCommitAt: this.#bench.shop.lastCommitAt, latenciesMs };
  }

  count(sale: number): Promise<Tally> {
    return this.#seller.count?.(sale) ?? this.#bench.shop.count(sale);
  }

  close(): Promise<void> {
    return this.#bench.close();
  }
}
