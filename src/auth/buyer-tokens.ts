import { decodeProtectedHeader, errors } from 'jose';
import type { Buyer } from '../domain/eligibility.js';
import { isBuyerId, MAX_BUYER_ID_BYTES } from '../domain/ids.js';
import { Refusal } from '../domain/refusal.js';
import { digitsOf } from '../domain/token-claims.js';
import { Hs256, JWT_HEADER } from './hs256.js';
import type { Jwks } from './jwks.js';
import { PUBLIC_KEY_ALGORITHMS, type PublicKey } from './public-key.js';
import { ORDER_AUDIENCE } from './signed-orders.js';

export interface TokenOptions {
  secret: string;
  subjectClaim: string;
  issuer?: string | undefined;
  audience?: string | undefined;
  jwks?: Jwks | undefined;
}

/** It comes at once for HS256. */
export type Verified = Buyer | Refusal | Promise<Buyer | Refusal>;

/** Allowed on `nbf` only: a token is used the moment it is issued, and the issuer's clock may run ahead. */
const EARLY_SECONDS = 60;

function refuse(cause: string): Refusal {
  return new Refusal('unauthorized', `The buyer token was refused: ${cause}.`);
}

const WRONG_SIGNATURE = refuse('its signature is wrong');
const MALFORMED = refuse('it is malformed, or not a JWT');

function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Signs and checks the JWTs that say who a buyer is. */
export class BuyerTokens {
  readonly #hs256: Hs256;
  /** A shop's tokens all have the same header, which need not be read again for each. */
  #lastHeader: { text: string; alg: string; kid?: string | undefined } = { text: JWT_HEADER, alg: 'HS256' };

  constructor(private readonly options: TokenOptions) {
    this.#hs256 = new Hs256(options.secret);
  }

  get subjectClaim(): string {
    return this.options.subjectClaim;
  }

  sign(buyerId: string, ttlSeconds: number, claims: object = {}): { token: string; expiresAt: number } {
    const { subjectClaim, issuer: iss, audience: aud } = this.options;
    const exp = Math.ceil(Date.now() / 1000) + ttlSeconds;
    return { token: this.#hs256.signJwt({ ...claims, [subjectClaim]: buyerId, exp, iss, aud }), expiresAt: exp * 1000 };
  }

  verify(token: string): Verified {
    const payloadAt = token.indexOf('.') + 1;
    const signatureAt = token.indexOf('.', payloadAt) + 1;
    if (signatureAt === 0) return MALFORMED;
    const header = token.slice(0, payloadAt - 1);
    const payload = token.slice(payloadAt, signatureAt - 1);
    const signed = token.slice(0, signatureAt - 1);
    const signature = token.slice(signatureAt);

    if (header !== this.#lastHeader.text) {
      const { alg, kid, crit } = attempt(() => decodeProtectedHeader(token)) ?? {};
      if (typeof alg !== 'string' || crit) return MALFORMED;
      this.#lastHeader = { text: header, alg, kid };
    }
    const { alg } = this.#lastHeader;
    if (alg === 'HS256') return this.#hs256.verify(signed, signature) ? this.#buyerOf(payload) : WRONG_SIGNATURE;
    const { jwks } = this.options;
    if (jwks && PUBLIC_KEY_ALGORITHMS.includes(alg))
      return this.#verifyWith(jwks.keyFor(this.#lastHeader), signed, signature, payload);
    return refuse(`its signature algorithm must be HS256${jwks ? ' or that of a JWKS key' : ''}`);
  }

  async #verifyWith(
    key: Promise<PublicKey>,
    signed: string,
    signature: string,
    payload: string,
  ): Promise<Buyer | Refusal> {
    try {
      if (!(await (await key).verify(signed, signature))) return WRONG_SIGNATURE;
    } catch (error) {
      if (error instanceof errors.JOSEError) return refuse(error.message);
      return new Refusal('unavailable', "The keys of the shop's identity provider could not be fetched or used.");
    }
    return this.#buyerOf(payload);
  }

  #buyerOf(payload: string): Buyer | Refusal {
    const { issuer, audience, subjectClaim } = this.options;
    const json = Buffer.from(payload, 'base64url').toString();
    const claims: Record<string, unknown> | undefined = attempt(() => JSON.parse(json));
    if (!claims) return MALFORMED;

    const { exp, nbf = 0, iss, aud, [subjectClaim]: subject } = claims;
    const now = Date.now() / 1000;
    if (typeof exp !== 'number') return refuse('its exp claim must be a number');
    if (exp <= now) return refuse('it has expired');
    if (typeof nbf !== 'number' || nbf > now + EARLY_SECONDS) return refuse('it is not active yet');
    if (issuer && iss !== issuer) return refuse(`its iss claim must be ${issuer}`);
    if (aud === ORDER_AUDIENCE) return refuse("it is an order for the shop's checkout");
    if (!audience && aud != null) return refuse('it has an aud claim, so --jwt-audience must name one of those');
    // Cognito's access tokens and Clerk's have no `aud`, and name whom they are for in these.
    if (audience && ![aud ?? claims.client_id ?? claims.azp].flat().includes(audience)) {
      return refuse(`its aud claim must include ${audience}`);
    }

    const buyerId = typeof subject === 'number' ? digitsOf(json, subjectClaim) : subject;
    if (typeof buyerId === 'string' && isBuyerId(buyerId)) return { id: buyerId, claims };
    return refuse(`its ${subjectClaim} claim must be an integer, or text of 1 to ${MAX_BUYER_ID_BYTES} bytes in UTF-8`);
  }
}
