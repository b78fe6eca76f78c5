import type { Workbench } from './workbench.js';

/** As the user gave them. */
export interface Servers {
  database: string;
  redis?: string | undefined;
  rabbitmq?: string | undefined;
  rocketmq?: string | undefined;
  zookeeper?: string | undefined;
}

export type ServerName = keyof Servers;

/** What a run may touch. */
export interface Scratch extends Servers {
  /** Names the run's schema, keys, queue, tag and nodes. `database` leads into that schema alone. */
  name: string;
}

export interface Click {
  sale: number;
  buyer: number;
}

/** `ordered` is committed to SQL. `queued` is not yet, and a consumer owes it one call of `handled`. */
export type Answer = 'ordered' | 'queued' | 'sold_out' | 'limit_reached' | 'busy';

export interface Tally {
  orders: number;
  buyers: number;
}

/** A strategy at work in one process. */
export interface Seller {
  /** Puts the units on sale wherever it keeps them, beyond the shop's stock row. Runs in one process. */
  stock?(sale: number, units: number): Promise<unknown>;
  /** Runs in both processes before the crowd comes. */
  prepare?(sale: number): Promise<unknown>;
  buy(click: Click): Promise<Answer>;
  /** For orders that are not in the shop's table. */
  count?(sale: number): Promise<Tally>;
}

export interface Strategy {
  name: string;
  /** Beside the database. */
  needs: ServerName[];
  /** Whether the orders have a unique index on sale and buyer. A strategy that is a guard for that goes without. */
  uniqueBuyer: boolean;
  open(bench: Workbench): Seller | Promise<Seller>;
}
