import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { newId } from '../../src/domain/ids.js';
import type { Payment } from '../../src/domain/payment.js';
import type { Refund } from '../../src/domain/refund.js';
import type { CheckoutRequest, Paid, Provider } from '../../src/payments/provider.js';
import { type Bill, Sandbox } from '../../src/payments/providers/sandbox.js';
import { openProviders } from '../../src/server/payment-settings.js';
import { CNY } from '../support/client.js';
import { findProgram } from '../support/programs.js';
import { envOf, PUBLIC_URL, settingsFrom, useStandIns } from '../support/providers/all.js';
import { newKeys, pem, type Signed } from '../support/providers/stand-in.js';
import { NEXT_KEY } from '../support/providers/wechat.js';
import { startWebServer } from '../support/web-server.js';

const standIns = useStandIns({ isLimited: false });
const atOnce = async () => {};
const MARK = `0123456789abcdef.${newId(0)}.${'a-b_'.repeat(16)}`;

async function start(provider: Provider, fields: Partial<CheckoutRequest> = {}) {
  const now = Date.now();
  const request: CheckoutRequest = {
    ...{
      paymentId: newId(now),
      mark: MARK,
      amount: CNY(9905),
      now,
      payBy: now + 900_000,
      device: 'desktop',
      buyerIp: '::ffff:10.0.0.1',
    },
    title: `50% off & "more" = 1/2 + 😀 ${'鞋'.repeat(150)}`,
    ...{ baseUrl: PUBLIC_URL, notifyUrl: `${PUBLIC_URL}/notify`, returnUrl: `${PUBLIC_URL}/?sale=a` },
    ...fields,
  };
  const checkout = await provider.start(request, atOnce);
  return {
    url: checkout.url,
    checkout,
    request,
    payment: { id: request.paymentId, amount: request.amount, checkout } as Payment,
  };
}

/** Whether the provider says that it is done. */
async function refundAll(provider: Provider, payment: Payment): Promise<boolean> {
  const refund = { id: payment.id, attempt: 0, amount: payment.amount, reference: null, failingSince: null } as Refund;
  const reports = await provider.refund(refund, payment, atOnce);
  expect(reports).toMatchObject([{ number: payment.id, amount: payment.amount }]);
  return reports[0]?.state === 'done';
}

const read = (provider: Provider, { body, headers }: Signed) => provider.readNotice(Buffer.from(body), headers);

/** `pay` gives the provider's notice, or nothing if the money was refused. */
function contract(
  provider: () => Provider,
  visit: (url: string) => unknown,
  pay: (url: string) => Promise<Signed | undefined>,
) {
  it.each(['desktop', 'mobile'] as const)('takes a payment on a %s, and tells of it both ways', async (device) => {
    const { url, payment } = await start(provider(), { device });
    visit(url);
    expect(await provider().lookUp(payment)).toEqual({ state: 'open' });
    const notice = read(provider(), (await pay(url)) as Signed);
    const standing = await provider().lookUp(payment);
    expect(standing).toEqual({ state: 'paid', reference: expect.any(String), amount: CNY(9905) });
    expect(notice).toEqual({ ...standing, paymentId: payment.id, mark: MARK });
  });

  it('closes an open payment for good, as often as it is asked', async () => {
    const { url, payment } = await start(provider());
    visit(url);
    expect([await provider().close(payment, atOnce), await provider().close(payment, atOnce)]).toEqual([
      { state: 'closed' },
      { state: 'closed' },
    ]);
    expect(await pay(url)).toBeUndefined();
    expect(await provider().lookUp(payment)).toEqual({ state: 'closed' });
  });

  it('finds the money when it comes to close a paid one, and refunds it', async () => {
    const { url, payment } = await start(provider());
    await pay(url);
    const paid = (await provider().close(payment, atOnce)) as Paid;
    expect(paid).toMatchObject({ state: 'paid', amount: CNY(9905) });
    for (const _ of [1, 2]) expect(await refundAll(provider(), { ...payment, reference: paid.reference })).toBe(true);
  });

  it('refuses a notice that is altered, unsigned or empty', async () => {
    const { body, headers } = (await pay((await start(provider())).url)) as Signed;
    const altered = body.replace(/99\.05|9905|TRANSACTION/, (text) => text.replace(/9|T/, '1'));
    expect(altered).not.toBe(body);
    const unsigned = { body: body.replace(/&sign=.*/, ''), headers: {} };
    for (const notice of [{ body: altered, headers }, unsigned, { body: '', headers }]) {
      expect(read(provider(), notice)).toEqual({ state: 'forged' });
    }
  });
}

async function providerFrom(env: Record<string, string | undefined>): Promise<Provider> {
  return (await openProviders(settingsFrom(env)))[0] as Provider;
}

describe('sandbox', () => {
  const sandbox = new Sandbox('secret');
  const notices: Signed[] = [];
  beforeAll(async () => {
    const server = await startWebServer((notice) => ({ status: notices.push(notice as Signed) && 200 }));
    sandbox.notifyUrl = server.url;
    return server.close;
  });
  const billOf = (url: string) => sandbox.readBill(new URL(url).searchParams.get('bill') ?? '') as Bill;
  contract(
    () => sandbox,
    billOf,
    (url) => sandbox.pay(billOf(url), true).then(() => notices.pop()),
  );
});

describe.each(standIns.all)('$name', (standIn) => {
  let provider: Provider;
  beforeAll(async () => {
    provider = await providerFrom(standIn.env);
  });
  contract(
    () => provider,
    (url) => standIn.visit(url),
    async (url) => (standIn.pay(url).state === 'paid' ? standIn.notice(standIn.visit(url)) : undefined),
  );

  async function paid() {
    const { url, payment } = await start(provider);
    const trade = standIn.pay(url);
    return { trade, payment: { ...payment, reference: trade.reference } };
  }

  it.each([1, 3600, 30 * 86_400])('gives a hold of %i s a deadline that the provider allows', async (seconds) => {
    const { url, checkout, request } = await start(provider, { payBy: Date.now() + seconds * 1000 });
    const { deadline } = standIn.visit(url);
    expect(Math.abs(deadline - checkout.payableUntil)).toBeLessThan(1000);
    if (seconds === 3600) expect(Math.abs(deadline - request.payBy)).toBeLessThan(1000);
    expect(checkout.opensUntil).toBeGreaterThan(request.now);
  });

  it("refuses a forged or stale notice, and passes over another merchant's", async () => {
    const { trade } = await paid();
    const options = [{ forged: true }, { sentAt: Date.now() - 3 * 86_400_000 }, { otherMerchant: true }];
    expect(options.map((option) => read(provider, standIn.notice(trade, option)).state)).toEqual([
      'forged',
      'forged',
      'other',
    ]);
    expect(read(provider, standIn.notice({ ...trade, state: 'closed' }))).toEqual({ state: 'other' });
  });

  it('refunds once through a refusal, a lost reply and a slow bank', async () => {
    const { trade, payment } = await paid();
    standIn.refunds = 'refused';
    await expect(refundAll(provider, payment)).rejects.toThrow();
    standIn.refunds = 'slow';
    const addRefund = trade.refunds.set.bind(trade.refunds);
    trade.refunds.set = (id, refund) => {
      standIn.health = 'deaf';
      return addRefund(id, refund);
    };
    await expect(refundAll(provider, payment)).rejects.toThrow();
    standIn.health = 'up';
    expect(await refundAll(provider, payment)).toBe(false);
    standIn.finishRefunds();
    expect(await refundAll(provider, payment)).toBe(true);
    expect([...trade.refunds]).toEqual([[payment.id, { amount: 9905, state: 'done' }]]);
  });

  it('never calls a payment closed while the provider is down', async () => {
    const { payment } = await paid();
    standIn.health = 'down';
    await expect(provider.close(payment, atOnce)).rejects.toThrow();
  });

  // Stripe's replies are vouched for by TLS alone.
  if (standIn.name === 'stripe') return;
  it('believes no reply that another key signed, and takes only yuan', async () => {
    const { payment } = await paid();
    const other = await providerFrom({
      ...standIn.env,
      [`DOORBUSTER_${standIn.name.toUpperCase()}_PUBLIC_KEY`]: pem(newKeys().publicKey),
    });
    await expect(other.lookUp(payment)).rejects.toThrow(/signature|验签/);
    expect([provider.objectTo(CNY(1)), provider.objectTo({ amount: 100, currency: 'JPY' })]).toEqual([
      undefined,
      'takes only CNY',
    ]);
  });
});

it('knows that an Alipay link which nobody has opened cannot be closed', async () => {
  const alipay = await providerFrom(standIns.alipay.env);
  expect(await alipay.close((await start(alipay)).payment, atOnce)).toEqual({ state: 'unopened' });
});

describe.skipIf(!findProgram('openssl'))("Alipay's certificate mode", () => {
  const { alipay: standIn } = useStandIns({ isLimited: false });
  let env: ReturnType<typeof standIn.useCertificates>;
  let provider: Provider;
  beforeAll(async () => {
    env = standIn.useCertificates();
    provider = await providerFrom(env);
  });
  contract(
    () => provider,
    (url) => standIn.visit(url),
    async (url) => (standIn.pay(url).state === 'paid' ? standIn.notice(standIn.visit(url)) : undefined),
  );

  it('names a certificate that is missing, or in the place of another', () => {
    const { DOORBUSTER_ALIPAY_APP_CERT: app, DOORBUSTER_ALIPAY_PUBLIC_CERT: alipay } = env;
    const mistakes = { ROOT_CERT: undefined, APP_CERT: alipay, PUBLIC_CERT: app };
    for (const [name, value] of Object.entries(mistakes)) {
      expect(() => settingsFrom({ ...env, [`DOORBUSTER_ALIPAY_${name}`]: value })).toThrow(`ALIPAY_${name} is`);
    }
  });
});

it("trusts each of WeChat Pay's keys that it is given, and no other", async () => {
  const { wechat: standIn } = standIns;
  const { env } = standIn;
  const one = await providerFrom(env);
  const both = await providerFrom({
    ...env,
    DOORBUSTER_WECHAT_PUBLIC_KEY: env.DOORBUSTER_WECHAT_PUBLIC_KEY + pem(NEXT_KEY.publicKey),
    DOORBUSTER_WECHAT_PUBLIC_KEY_ID: `${env.DOORBUSTER_WECHAT_PUBLIC_KEY_ID}, ${NEXT_KEY.id.toLowerCase()}`,
  });
  const { url, payment } = await start(both);
  const trade = standIn.pay(url);
  const old = standIn.notice(trade);
  standIn.signsWithNextKey = true;
  onTestFinished(() => void Object.assign(standIn, { signsWithNextKey: false }));
  const next = standIn.notice(trade);
  const found = [read(both, old), read(both, next), await both.lookUp(payment), read(one, next)];
  expect(found.map(({ state }) => state)).toEqual(['paid', 'paid', 'paid', 'forged']);
});

describe("Stripe's own rules", () => {
  const { stripe: standIn } = standIns;

  it.each([
    ['USD', 1999, 1999],
    ['JPY', 500, 500],
    ['KWD', 5120, 5120],
    ['IDR', 150_000_000, 150_000_000],
    ['ISK', 500, 50_000],
    ['UGX', 5000, 500_000],
    ['MGA', 500_000, 5000],
  ])('charges %s %i as %i, and reads it back', async (currency, amount, charged) => {
    const stripe = await providerFrom(standIn.env);
    expect(stripe.objectTo({ amount, currency })).toBeUndefined();
    const { url, payment } = await start(stripe, { amount: { amount, currency } });
    const trade = standIn.pay(url);
    expect(trade).toMatchObject({ amount: charged, currency: currency.toLowerCase() });
    expect(read(stripe, standIn.notice(trade))).toMatchObject({ amount: { amount, currency } });
    expect(await refundAll(stripe, { ...payment, reference: trade.reference })).toBe(true);
  });

  it.each([
    ['KWD', 5124],
    ['MGA', 150],
    ['IRR', 100],
    ['USD', 49],
    ['USD', 1e12],
  ])('objects to %s %i', async (currency, amount) => {
    expect((await providerFrom(standIn.env)).objectTo({ amount, currency })).toMatch(/take/);
  });

  it.each([
    [' ada@example.org ', 'ada@example.org'],
    ['ada@example..org', undefined],
    ['none', undefined],
  ])('passes on the email "%s" only if Stripe takes it', async (email, taken) => {
    const { url } = await start(await providerFrom(standIn.env), { email });
    expect(standIn.visit(url).email).toBe(taken);
  });

  it('waits for the money of a delayed method', async () => {
    const stripe = await providerFrom(standIn.env);
    const session = standIn.session(standIn.pay((await start(stripe)).url));
    expect(
      read(stripe, standIn.event('checkout.session.completed', { ...session, payment_status: 'unpaid' })).state,
    ).toBe('other');
    expect(read(stripe, standIn.event('checkout.session.async_payment_succeeded', session)).state).toBe('paid');
  });
});

describe('settings', () => {
  const variables = () => envOf(standIns.all);

  it('names each variable that is missing or malformed, and never shows a value', () => {
    for (const name of Object.keys(variables())) {
      for (const value of name.endsWith('_URL') ? ['not a value!'] : [undefined, 'not a value!']) {
        const reading = () => settingsFrom({ ...variables(), [name]: value });
        expect(reading).toThrow(name);
        expect(reading).not.toThrow('not a value');
      }
    }
  });

  it("refuses the merchant's own public key in place of the provider's", () => {
    const { privateKey, publicKey } = newKeys();
    const own = { DOORBUSTER_ALIPAY_PRIVATE_KEY: pem(privateKey), DOORBUSTER_ALIPAY_PUBLIC_KEY: pem(publicKey) };
    expect(() => settingsFrom({ ...variables(), ...own })).toThrow('DOORBUSTER_ALIPAY_PUBLIC_KEY is your own');
  });
});
