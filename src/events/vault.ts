import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import type { StoredSecret } from '../domain/destination.js';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function unseal(sealed: string, key: Buffer, ownerId: string): string | undefined {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(ownerId)).setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

/** Keeps secrets from whoever can read the database. Each is bound to its owner's id, so it cannot be moved to another. */
export class Vault {
  readonly #keys: Buffer[];

  /** The first seals, and any opens. */
  constructor(keys: string[]) {
    this.#keys = keys.map((key) => Buffer.from(hkdfSync('sha256', key, '', 'doorbuster stored secrets', 32)));
  }

  seal(secret: string, ownerId: string): StoredSecret {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#keys[0] as Buffer, nonce).setAAD(Buffer.from(ownerId));
    const bytes = Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]);
    return { sealed: bytes.toString('base64') };
  }

  /** Undefined if none of the keys has sealed it. */
  open(stored: StoredSecret, ownerId: string): string | undefined {
    if (typeof stored === 'string') return stored;
    return this.#keys.map((key) => unseal(stored.sealed, key, ownerId)).find((secret) => secret !== undefined);
  }

  /** Sealed with the first key. It is the same object if it was so already, or cannot be opened. */
  renew(stored: StoredSecret, ownerId: string): StoredSecret {
    if (typeof stored !== 'string' && unseal(stored.sealed, this.#keys[0] as Buffer, ownerId)) return stored;
    const secret = this.open(stored, ownerId);
    return secret ? this.seal(secret, ownerId) : stored;
  }
}
