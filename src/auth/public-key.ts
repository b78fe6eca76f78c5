import { constants, KeyObject, type VerifyKeyObjectInput, verify } from 'node:crypto';
import { type CryptoKey, errors } from 'jose';

export const PUBLIC_KEY_ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');
/** RFC 7518, 3.3. */
const LEAST_RSA_BITS = 2048;

/** One key of a JWKS, for one algorithm. It calls `node:crypto` itself, which takes half the time of jose's way through WebCrypto. */
export class PublicKey {
  readonly #digest: string | null;
  readonly #input: VerifyKeyObjectInput;

  /** `cryptoKey` is the one that jose has chosen as fit for `algorithm`. */
  constructor(cryptoKey: CryptoKey, algorithm: string) {
    const key = KeyObject.from(cryptoKey as Parameters<typeof KeyObject.from>[0]);
    if ((key.asymmetricKeyDetails?.modulusLength ?? Infinity) < LEAST_RSA_BITS)
      throw new errors.JWKInvalid(`its key has under ${LEAST_RSA_BITS} bits`);
    this.#digest = algorithm.startsWith('Ed') ? null : `sha${algorithm.slice(2)}`;
    this.#input = algorithm.startsWith('PS')
      ? { key, padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST }
      : { key, dsaEncoding: 'ieee-p1363' };
  }

  /** On Node's thread pool. `signature` is in base64url. */
  verify(text: string, signature: string): Promise<boolean> {
    return new Promise((resolve) =>
      verify(this.#digest, Buffer.from(text), this.#input, Buffer.from(signature, 'base64url'), (error, isRight) =>
        resolve(!error && isRight),
      ),
    );
  }
}
