import type { IncomingMessage } from 'node:http';

const NONE: string[] = [];
const VARY = ['vary', 'Origin'];
const EXPOSED = ['access-control-expose-headers', 'Location, Retry-After, ETag, Preference-Applied'];
const PREFLIGHT = ['access-control-allow-methods', 'GET, POST, PUT, PATCH, DELETE', 'access-control-max-age', '7200'];

/** Headers as flat lists that are made once, so that a purchase from another origin costs no more than any other. */
export class Cors {
  readonly #byOrigin: Map<string | undefined, string[]>;
  readonly #otherwise: string[];

  constructor(private readonly origins: string[]) {
    const allow = (origin: string) => ['access-control-allow-origin', origin, ...EXPOSED];
    const named = origins.includes('*') ? [] : origins;
    this.#byOrigin = new Map(named.map((origin) => [origin, [...VARY, ...allow(origin)]]));
    this.#otherwise = origins.includes('*') ? allow('*') : named.length > 0 ? VARY : NONE;
  }

  headersFor({ headers }: IncomingMessage): string[] {
    return this.#byOrigin.get(headers.origin) ?? this.#otherwise;
  }

  /** What a preflight's answer has beside those. Undefined for any other request. */
  preflightHeadersFor({ method, headers }: IncomingMessage): string[] | undefined {
    if (method !== 'OPTIONS' || this.origins.length === 0) return undefined;
    const asked = headers['access-control-request-headers'];
    return asked ? [...PREFLIGHT, 'access-control-allow-headers', asked] : PREFLIGHT;
  }
}
