import { generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, describe, expect, it } from 'vitest';
import { ADMIN_TOKEN, inAnHour, JWT_SECRET, signToken, tally, times, tokenOf, verdict } from '../support/client.js';
import { type Shop, useShop } from '../support/in-process.js';
import { until } from '../support/wait.js';

const exp = inAnHour();
const bearer = (token: string) => ({ authorization: `Bearer ${token}`, prefer: 'wait=20' });
const buyWith = async (shop: Shop, token: string) =>
  shop.send('POST', `/v1/sales/${await shop.createSale()}/orders`, undefined, bearer(token));

describe('with an audience', () => {
  const shop = useShop(() => ({ jwtAudience: 'ours' }));

  it.each([
    ['201', { client_id: 'ours', token_use: 'access' }],
    ['201', { azp: 'ours' }],
    ['401 unauthorized', { aud: 'billing', azp: 'ours' }],
    ['401 unauthorized', { client_id: 'theirs' }],
    ['401 unauthorized', {}],
  ])('answers %s to a token with %j', async (answer, claims) => {
    expect(verdict(await buyWith(shop(), signToken({ sub: 'a', exp, ...claims })))).toBe(answer);
  });

  it('slows guesses of the admin token, and never the right one', async () => {
    const tryToken = (token: string) => shop().get('/v1/admin/sales', bearer(token));
    expect(tally(await Promise.all(times(30, (i) => tryToken(`guess-${i}`))))).toEqual({
      '401 unauthorized': 10,
      '429 rate_limited': 20,
    });
    expect(verdict(await tryToken(ADMIN_TOKEN))).toBe('200');
  });
});

describe('buyer tokens', () => {
  const shop = useShop();

  it.each<[string, string, RegExp]>([
    ['forged', signToken({ sub: 'a', exp }, 'x'.repeat(40)), /signature/],
    ['unsigned', signToken({ sub: 'a', exp }, '', 'none'), /signature/],
    ['stripped of its signature', tokenOf('a').replace(/[^.]+$/, ''), /signature/],
    ['of another algorithm', signToken({ sub: 'a', exp }, JWT_SECRET, 'RS256'), /algorithm/],
    ['just expired', signToken({ sub: 'a', exp: exp - 3601 }), /expired/],
    ['long expired', signToken({ sub: 'a', exp: 1 }), /expired/],
    ['not yet valid', signToken({ sub: 'a', exp, nbf: exp }), /active/],
    ['without an expiry', signToken({ sub: 'a' }), /exp/],
    ['with an expiry in text', signToken({ sub: 'a', exp: String(exp) }), /exp/],
    ['without a subject', signToken({ exp }), /sub/],
    ['with an empty subject', tokenOf(''), /sub/],
    ['with a subject of 256 bytes', tokenOf(`${'名'.repeat(85)}a`), /255 bytes/],
    ['with a NUL in its subject', tokenOf('a\0'), /sub/],
    ['with half an emoji for a subject', tokenOf('\ud83d'), /sub/],
    ['with a fraction for a subject', signToken({ sub: 1.5, exp }), /sub/],
    ['with a subject in GBK', signToken(Buffer.from(`{"sub":"\xd5\xc5","exp":${exp}}`, 'latin1')), /UTF-8/],
    ['that is meant for another service', signToken({ sub: 'a', exp, aud: 'billing' }), /--jwt-audience/],
    ["that is the admin's", ADMIN_TOKEN, /malformed/],
  ])('refuses a token %s', async (_name, token, cause) => {
    const reply = await buyWith(shop(), token);
    expect([verdict(reply), reply.headers['www-authenticate']]).toEqual(['401 unauthorized', 'Bearer']);
    expect(reply.body.detail).toMatch(cause);
  });

  it('accepts a token from an issuer whose clock is a little ahead', async () => {
    expect(verdict(await buyWith(shop(), signToken({ sub: 'a', exp, nbf: Math.floor(Date.now() / 1000) + 30 })))).toBe(
      '201',
    );
  });

  it('issues tokens that it accepts', async () => {
    const { token, expiresAt } = (await shop().admin('POST', '/buyer-tokens', { buyerId: '张伟' })).body;
    expect(Date.parse(expiresAt) / 1000).toBe(JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString()).exp);
    expect((await buyWith(shop(), token)).body.buyerId).toBe('张伟');
  });

  it('guards every admin route and every buyer route', async () => {
    const { paths } = (await shop().get('/openapi.json')).body;
    const guarded = Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.keys(methods)
        .filter(() => /admin|metrics|orders/.test(path))
        .map((method) => {
          const wrong = /admin|metrics/.test(path) ? tokenOf('a') : ADMIN_TOKEN;
          return shop().send(method.toUpperCase(), path.replace(/{\w+}/g, 'x'), undefined, bearer(wrong));
        }),
    );
    expect(guarded.length).toBeGreaterThan(20);
    expect(tally(await Promise.all(guarded))).toEqual({ '401 unauthorized': guarded.length });
  });

  it('has no sign-in by name outside the demo', async () => {
    expect(verdict(await shop().send('POST', '/v1/demo/sign-in', { name: 'ada' }))).toBe('404 not_found');
  });
});

describe("the shop's identity provider", () => {
  const pairs = {
    rsa: generateKeyPairSync('rsa', { modulusLength: 2048 }),
    ec: generateKeyPairSync('ec', { namedCurve: 'P-256' }),
  };
  const published = new Map<string, KeyObject>([['rsa', pairs.rsa.publicKey]]);
  let fetches = 0;
  const provider = createServer((_request, response) => {
    fetches++;
    response.end(
      JSON.stringify({ keys: Array.from(published, ([kid, key]) => ({ kid, ...key.export({ format: 'jwk' }) })) }),
    );
  });
  const shop = useShop(async () => {
    await once(provider.listen(0, '127.0.0.1'), 'listening');
    const jwksUrl = `http://127.0.0.1:${(provider.address() as AddressInfo).port}/keys`;
    return { jwksUrl, jwtIssuer: 'https://id.shop.example', jwtAudience: 'sales', jwtSubjectClaim: 'uid' };
  });
  afterAll(() => void provider.close());

  const claims = { uid: 'ada', exp, iss: 'https://id.shop.example', aud: ['web', 'sales'] };
  function signed(pair: keyof typeof pairs, payload: object | string, kid: string = pair): string {
    const parts = [{ alg: pair === 'rsa' ? 'RS256' : 'ES256', kid }, payload];
    const text = parts
      .map((part) => Buffer.from(typeof part === 'string' ? part : JSON.stringify(part)).toString('base64url'))
      .join('.');
    return `${text}.${sign('sha256', Buffer.from(text), { key: pairs[pair].privateKey, dsaEncoding: 'ieee-p1363' }).toString('base64url')}`;
  }

  it('has its tokens accepted, by the claim that was named, to the last digit', async () => {
    expect((await buyWith(shop(), signed('rsa', claims))).body.buyerId).toBe('ada');
    const numeric = JSON.stringify(claims).replace('"ada"', '1234567890123456789');
    expect((await buyWith(shop(), signed('rsa', numeric))).body.buyerId).toBe('1234567890123456789');
  });

  it.each([
    { iss: 'other' },
    { iss: undefined },
    { aud: 'other' },
    { aud: undefined },
    { exp: undefined },
    { exp: exp - 3601 },
  ])('has a token with %o refused, however it is signed', async (change) => {
    for (const token of [signed('rsa', { ...claims, ...change }), signToken({ ...claims, ...change })]) {
      expect(verdict(await buyWith(shop(), token))).toBe('401 unauthorized');
    }
  });

  it('does not have its public key taken for an HS256 secret', async () => {
    const pem = pairs.rsa.publicKey.export({ type: 'spki', format: 'pem' }).toString();
    expect(verdict(await buyWith(shop(), signToken(claims, pem)))).toBe('401 unauthorized');
  });

  it("does not displace the server's own tokens", async () => {
    const { token } = (await shop().admin('POST', '/buyer-tokens', { buyerId: 'bo' })).body;
    expect((await buyWith(shop(), token)).body.buyerId).toBe('bo');
  });

  it('is not asked again for each unknown key, but a new key is picked up, and kept while it is down', async () => {
    const before = fetches;
    const asks = times(100, (i) => shop().get('/v1/orders', bearer(signed('ec', claims, `unknown${i}`))));
    expect(tally(await Promise.all(asks))).toEqual({ '401 unauthorized': 100 });
    expect(fetches - before).toBeLessThan(10);

    published.set('ec', pairs.ec.publicKey);
    await until(async () => (await shop().get('/v1/orders', bearer(signed('ec', claims)))).status === 200);
    provider.close().closeAllConnections();
    expect(verdict(await buyWith(shop(), signed('ec', claims)))).toBe('201');
  });
});
