import { Refusal } from '../domain/refusal.js';
import type { Parts } from './parts.js';

const MADE_AND_DELETED = new Refusal(
  'idempotency_key_reused',
  'What this Idempotency-Key made has been deleted since. Use a new key to make it again.',
);

/** Lets an operator's request that makes something be sent again, as after a lost reply. */
export class Requests {
  constructor(private readonly parts: Pick<Parts, 'ledger'>) {}

  /** `make` must store the key with what it makes. If the key has made something already, that is given by `read`. */
  async once<Made>(
    key: string | undefined | Refusal,
    make: (key?: string) => Promise<Made | Refusal>,
    read: (ids: [string, ...string[]]) => Promise<Made | Refusal>,
  ): Promise<Made | Refusal> {
    if (key instanceof Refusal) return key;
    if (key === undefined) return make();
    const made = await make(key).catch((error: Error) => error);
    // A repeated request fails, because its key is stored already. So after any failure, look for what the key made
    // before.
    const earlier = (made instanceof Refusal || made instanceof Error) && (await this.parts.ledger.madeBy(key));
    if (earlier) {
      const again = await read(earlier as [string]);
      return again instanceof Refusal && again.code === 'not_found' ? MADE_AND_DELETED : again;
    }
    if (made instanceof Error) throw made;
    return made;
  }
}
