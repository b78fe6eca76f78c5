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

function bytesOf(text: string): Buffer {
  const body = /-----BEGIN [^-]+-----([^-]*)-----END/.exec(text)?.[1] ?? text;
  // In a variable, line breaks are often written as \n.
  return Buffer.from(body.replace(/\\[nr]/g, ''), 'base64');
}

/** Providers hand keys out as PEM, or as its base64 alone, which does not say what form is inside. */
export function rsaKey(kind: keyof typeof FORMS, variable: string, text: string): KeyObject {
  const bytes = bytesOf(text);
  for (const read of FORMS[kind]) {
    try {
      const key = read(bytes);
      if (key.asymmetricKeyType === 'rsa') return key;
    } catch {}
  }
  throw new Failure(`${variable} must be an RSA ${kind} key with no passphrase, as PEM or as base64.`);
}

/** Each PEM block of the text, or else each piece of base64 between commas. */
export const piecesOf = (text: string): string[] =>
  text.match(/-----BEGIN [^-]+-----[^-]*-----END [^-]+-----/g) ?? text.split(',');

/** The first is the one that the text is about, and the rest is its chain. */
export function certificates(variable: string, text: string): [X509Certificate, ...X509Certificate[]] {
  try {
    return piecesOf(text).map((piece) => new X509Certificate(bytesOf(piece))) as [X509Certificate];
  } catch {
    throw new Failure(`${variable} must be one or more certificates, as PEM.`);
  }
}
