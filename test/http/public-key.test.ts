import { generateKeyPairSync, subtle } from 'node:crypto';
import { generateKeyPair, SignJWT } from 'jose';
import { expect, it } from 'vitest';
import { PUBLIC_KEY_ALGORITHMS, PublicKey } from '../../src/auth/public-key.js';

it.each(PUBLIC_KEY_ALGORITHMS)('takes what jose signs with %s, and nothing else', async (alg) => {
  const [own, other] = [await generateKeyPair(alg), await generateKeyPair(alg)];
  const [header, payload, signature = ''] = (
    await new SignJWT({}).setProtectedHeader({ alg }).sign(own.privateKey)
  ).split('.');
  const text = `${header}.${payload}`;
  const key = new PublicKey(own.publicKey, alg);
  expect(
    await Promise.all([
      key.verify(text, signature),
      key.verify(`${text}A`, signature),
      key.verify(text, signature.slice(0, -4)),
      key.verify(text, ''),
      new PublicKey(other.publicKey, alg).verify(text, signature),
    ]),
  ).toEqual([true, false, false, false, false]);
});

it('refuses an RSA key that is too short', async () => {
  const jwk = generateKeyPairSync('rsa', { modulusLength: 1024 }).publicKey.export({ format: 'jwk' });
  const key = await subtle.importKey('jwk', jwk, { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' }, true, ['verify']);
  expect(() => new PublicKey(key, 'RS256')).toThrow('under 2048 bits');
});
