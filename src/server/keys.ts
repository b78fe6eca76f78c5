import { createPrivateKey, createPublicKey, type KeyObject, X509Certificate } from 'node:crypto';
import { Failure } from './failure.js';

const FORMS = {
  private: [
    (key: Buffer) => createPrivateKey({ key, format: 'der', type: 'pkcs8' }),
    (key: Buffer) => createPrivateKey({ key, format: 'der', type: 'pkcs1' }),
  ],
  public: [
    (key: Buffer) => createPublicKey({ key, format: 'der', type: 'spki' }),
    (key: Buffer) => new X509Certificate(key).publicKey,
  ],
};

/** Providers hand keys out as PEM, or as its base64 alone, which does not say what form is inside. */
export function rsaKey(kind: keyof typeof FORMS, variable: string, text: string): KeyObject {
  const body = /-----BEGIN [^-]+-----([^-]*)-----END/.exec(text)?.[1] ?? text;
  // In a variable, line breaks are often written as \n.
  const bytes = Buffer.from(body.replace(/\\[nr]/g, ''), 'base64');
  for (const read of FORMS[kind]) {
    try {
      const key = read(bytes);
      if (key.asymmetricKeyType === 'rsa') return key;
    } catch {}
  }
  throw new Failure(`${variable} must be an RSA ${kind} key with no passphrase, as PEM or as base64.`);
}
