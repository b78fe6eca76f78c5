import { generateKeyPairSync, sign } from 'node:crypto';
import { inAnHour, times } from '../test/support/client.js';
import { startProxy } from '../test/support/proxy.js';
import { startWebServer } from '../test/support/web-server.js';
import type { Plan } from './load.js';
import { printBesidePurchases, purchasesOn } from './ratios.js';
import type { Buyer } from './requests.js';
import type { SetUp } from './set-ups.js';

/** Each takes about a millisecond to sign. A round ends early if they run out. */
const RS256_BUYERS = 16_000;

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');

function identityProvider(): { jwks: string; buyers: Buyer[] } {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const buyers = times(RS256_BUYERS, () => {
    const buyerId = crypto.randomUUID();
    const text = `${encode({ alg: 'RS256', kid: 'one' })}.${encode({ sub: buyerId, iss: 'idp', aud: 'sale', exp: inAnHour() })}`;
    return { buyerId, token: `${text}.${sign('sha256', Buffer.from(text), privateKey).toString('base64url')}` };
  });
  return { jwks: JSON.stringify({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'one' }] }), buyers };
}

/** Purchases as a real deployment meets them. */
export async function conditions(setUps: SetUp[], plan: Plan): Promise<void> {
  const { jwks, buyers } = identityProvider();
  const keys = await startWebServer(() => ({ status: 200, body: jwks }));
  for (const setUp of setUps) {
    const withKeys = await setUp.another({
      flags: ['--jwks-url', keys.url, '--jwt-issuer', 'idp', '--jwt-audience', 'sale'],
    });
    const { front, nginx } = await startProxy([setUp.shop]);
    await printBesidePurchases(
      setUp,
      [
        (_, seconds) => purchasesOn('with RS256 tokens', withKeys)(buyers, seconds),
        purchasesOn('a new connection for each', setUp, { Connection: 'close' }),
        purchasesOn('through nginx', setUp, {}, front.url),
      ],
      plan,
    ).finally(() => Promise.all([nginx.stop('SIGTERM'), withKeys.stop(), setUp.stop()]));
  }
  await keys.close();
}
