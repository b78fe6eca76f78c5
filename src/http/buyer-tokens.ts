import { createSigner, createVerifier } from 'fast-jwt';
import { decodeProtectedHeader, errors, jwtVerify } from 'jose';
import { isBuyerId, MAX_BUYER_ID_BYTES } from '../domain/ids.js';
import { Refusal } from '../domain/refusal.js';
import type { Jwks } from './jwks.js';

export interface TokenOptions {
  secret: string;
  subjectClaim: string;
  issuer?: string | undefined;
  audience?: string | undefined;
  jwks?: Jwks | undefined;
}

type Payload = Record<string, unknown>;

const PUBLIC_KEY_ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');
/** Allowed on `nbf` only: a token is used the moment it is issued, and the issuer's clock may run ahead. */
const EARLY_SECONDS = 60;
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;

/** A numeric claim as it was written. JSON.parse would round a 64-bit id, and so merge buyers. */
function digitsOf(token: string, claim: string): string | undefined {
  const json = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
  const text = JSON.parse(json.replace(STRING_OR_NUMBER, (all, number) => (number ? `"${number}"` : all)))[claim];
  return /^-?\d+$/.test(text) ? text : undefined;
}

function refuse(cause: string): Refusal {
  return new Refusal('unauthorized', `The buyer token was refused: ${cause.replace(/\.$/, '')}.`);
}

function algorithmOf(token: string): string | undefined {
  try {
    return decodeProtectedHeader(token).alg;
  } catch {
    return undefined;
  }
}

/** Signs and checks the JWTs that say who a buyer is. */
export class BuyerTokens {
  readonly #verifyHs256: (token: string) => Payload;
  readonly #sign: (payload: Payload) => string;

  constructor(private readonly options: TokenOptions) {
    const { secret: key, issuer, audience } = options;
    this.#sign = createSigner({ key, algorithm: 'HS256', iss: issuer, aud: audience });
    this.#verifyHs256 = createVerifier({
      key,
      algorithms: ['HS256'],
      allowedIss: issuer,
      allowedAud: audience,
      // fast-jwt checks a claim only if the token has it.
      requiredClaims: ['exp', ...(issuer ? ['iss'] : []), ...(audience ? ['aud'] : [])],
      clockTolerance: EARLY_SECONDS * 1000,
    });
  }

  sign(buyerId: string, ttlSeconds: number): { token: string; expiresAt: number } {
    const exp = Math.ceil(Date.now() / 1000) + ttlSeconds;
    return { token: this.#sign({ [this.options.subjectClaim]: buyerId, exp }), expiresAt: exp * 1000 };
  }

  /** The buyer's id. It comes at once for HS256, which is most of what a purchase costs. */
  verify(token: string): string | Refusal | Promise<string | Refusal> {
    const { jwks } = this.options;
    if (jwks && PUBLIC_KEY_ALGORITHMS.includes(algorithmOf(token) ?? '')) return this.#verifyWithJwks(token, jwks);
    try {
      return this.#buyerOf(token, this.#verifyHs256(token));
    } catch (error) {
      return refuse((error as Error).message);
    }
  }

  async #verifyWithJwks(token: string, jwks: Jwks): Promise<string | Refusal> {
    const { issuer, audience } = this.options;
    try {
      const rules = { issuer, audience, algorithms: PUBLIC_KEY_ALGORITHMS, clockTolerance: EARLY_SECONDS };
      return this.#buyerOf(token, (await jwtVerify(token, jwks.getKey, rules)).payload);
    } catch (error) {
      if (error instanceof errors.JOSEError) return refuse(error.message);
      return new Refusal('unavailable', "The keys of the shop's identity provider could not be fetched or used.");
    }
  }

  #buyerOf(token: string, payload: Payload): string | Refusal {
    if (typeof payload.exp !== 'number') return refuse('it has no exp claim');
    if (payload.exp * 1000 <= Date.now()) return refuse('it has expired');
    const claim = this.options.subjectClaim;
    const buyerId = typeof payload[claim] === 'number' ? digitsOf(token, claim) : payload[claim];
    if (typeof buyerId === 'string' && isBuyerId(buyerId)) return buyerId;
    return refuse(`its ${claim} claim must be an integer, or text of 1 to ${MAX_BUYER_ID_BYTES} bytes in UTF-8`);
  }
}
