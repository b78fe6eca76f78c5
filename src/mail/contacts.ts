import { setTimeout as sleep } from 'node:timers/promises';
import type { Buyer } from '../domain/eligibility.js';
import { languageOf, readEmail } from '../domain/email.js';
import type { Sale } from '../domain/sale.js';
import type { Parts } from '../engine/parts.js';
import type { NotedContact } from '../ledger/buyers/contacts.js';
import { Lookup } from '../runtime/lookup.js';

/** Between two writes, so that a crowd's addresses take few of the database's commits. */
const GATHER_MS = 25;
const AT_ONCE = 2000;

/** Notes where a buyer's mail about a sale goes, by the `email` claim of their token. */
export class Contacts {
  readonly #writes: Lookup<NotedContact, undefined>;

  constructor(private readonly parts: Pick<Parts, 'ledger' | 'monitor'>) {
    this.#writes = new Lookup(async (all) => {
      await sleep(GATHER_MS);
      await parts.ledger.contacts.put(all);
      return [];
    }, AT_ONCE);
  }

  /** `orderId` is for an order that this request has placed. */
  async note(
    { id: saleId, terms }: Sale,
    { id: buyerId, claims }: Buyer,
    acceptLanguage: string | undefined,
    orderId?: string,
  ): Promise<void> {
    const email = terms.test || String(claims.email_verified) === 'false' ? undefined : readEmail(claims.email);
    if (!email) return;
    await this.#writes.ask({
      saleId,
      buyerId,
      orderId,
      contact: { email, language: languageOf(claims.locale, acceptLanguage) },
    });
  }

  /** For a request that must not wait. */
  noteLater(...args: Parameters<Contacts['note']>): void {
    this.note(...args).catch((error) => this.parts.monitor.fault('contacts', error));
  }
}
