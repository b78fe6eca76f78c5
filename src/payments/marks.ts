import { hash } from 'node:crypto';
import type { OrderRef } from '../domain/order.js';

/**
 * The note that travels with each payment and comes back in its notices. It tells a payment of ours that a restore
 * has lost, which must be refunded, from another system's, which must be left alone. The address is part of it, so
 * that a staging server with a copy of the database does not take production's payments for its own.
 */
export class Marks {
  readonly #owner: string;

  constructor(ledgerIdentity: string, publicUrl = '') {
    this.#owner = hash('sha256', `${ledgerIdentity} ${publicUrl}`).slice(0, 16);
  }

  of({ id, saleId }: OrderRef): string {
    return `${this.#owner}.${id}.${saleId}`;
  }

  /** Undefined for another system's. */
  read(mark = ''): OrderRef | undefined {
    const [owner, id, saleId] = mark.split('.');
    return owner === this.#owner && id && saleId ? { id, saleId } : undefined;
  }
}
