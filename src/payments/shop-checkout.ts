import { hash } from 'node:crypto';
import type { Checkout } from '../domain/payment.js';
import { SHOP } from '../domain/payment.js';
import type { Terms } from '../domain/sale.js';
import type { Engine } from '../engine/engine.js';
import { Pacer } from './pacer.js';

/** What is stored of a winner's turn at the shop's checkout. The link is signed anew for each answer. */
export const AT_SHOP: Checkout = {
  type: 'redirect',
  url: '',
  opensUntil: Number.MAX_SAFE_INTEGER,
  payableUntil: Number.MAX_SAFE_INTEGER,
};

export const isShopQueue = (name: string) => name.startsWith(`${SHOP}:`);

/** The sales whose checkouts have one origin share a queue, since their winners all meet one server. */
export const shopQueueOf = (checkoutUrl: string) =>
  `${SHOP}:${hash('sha256', new URL(checkoutUrl).origin).slice(0, 16)}`;

/** Spaces the winners who are sent to each checkout. The gap after a winner is set by their own sale's rate. */
export class ShopPacers {
  readonly #pacers = new Map<string, Pacer>();

  constructor(private readonly parts: Pick<Engine, 'gate' | 'monitor'>) {}

  of(queue: string, { checkoutRate }: Pick<Terms, 'checkoutRate'>): Pacer {
    const name = `${queue} ${checkoutRate}`;
    const pacer = this.#pacers.get(name) ?? new Pacer(this.parts, queue, checkoutRate);
    this.#pacers.set(name, pacer);
    return pacer;
  }
}
