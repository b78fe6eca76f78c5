import { createLocalJWKSet, errors, type JSONWebKeySet } from 'jose';
import { PublicKey } from './public-key.js';

const REFRESH_MS = 5 * 60_000;
const COOL_DOWN_MS = 5000;
const TIMEOUT_MS = 3000;

interface Header {
  alg: string;
  kid?: string | undefined;
}

type Keys = (header: Header) => Promise<PublicKey>;

/** Keeps each key that has been found, so no more than the set has. */
function keysOf(set: JSONWebKeySet): Keys {
  const choose = createLocalJWKSet(set);
  const found = new Map<string, PublicKey>();
  return async ({ alg, kid }) => {
    const name = typeof kid === 'string' ? `${alg} ${kid}` : alg;
    const key = found.get(name) ?? new PublicKey(await choose({ alg, kid }), alg);
    found.set(name, key);
    return key;
  };
}

/**
 * The signing keys of the shop's identity provider. Unlike jose's remote set it keeps the last good keys while the
 * provider is down, which a rush of sign-ins makes likely, and it waits between failed fetches too.
 */
export class Jwks {
  #keys: Keys | undefined;
  #fetchedAt = -Infinity;
  #fetching: Promise<void> | undefined;
  #triedAt = -Infinity;

  constructor(
    private readonly url: string,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Throws a JOSEError if the set has no one key for this header. */
  async keyFor(header: Header): Promise<PublicKey> {
    if (!this.#keys) await this.refresh();
    else if (performance.now() - this.#fetchedAt > REFRESH_MS) void this.refresh();
    if (!this.#keys) throw new Error('The JWKS could not be fetched');
    try {
      return await this.#keys(header);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      await this.refresh();
      return this.#keys(header);
    }
  }

  /** At most one fetch in each cool-down, however many unknown key ids the crowd sends. */
  async refresh(): Promise<void> {
    if (performance.now() - this.#triedAt > COOL_DOWN_MS) {
      this.#triedAt = performance.now();
      this.#fetching = this.#fetch().catch(this.onError);
    }
    await this.#fetching;
  }

  async #fetch(): Promise<void> {
    const response = await fetch(this.url, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: 'error' });
    if (!response.ok) throw new Error(`The JWKS address answered ${response.status}`);
    this.#keys = keysOf((await response.json()) as JSONWebKeySet);
    this.#fetchedAt = performance.now();
  }
}
