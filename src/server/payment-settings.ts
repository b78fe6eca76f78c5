import { createPublicKey, type KeyObject } from 'node:crypto';
import type { Provider } from '../payments/provider.js';
import type { AlipayOptions } from '../payments/providers/alipay.js';
import type { StripeOptions } from '../payments/providers/stripe.js';
import type { WechatOptions } from '../payments/providers/wechat-client.js';
import { Failure } from './failure.js';
import { certificates, piecesOf, rsaKey } from './keys.js';
import { givenSecret } from './secrets.js';
import { webUrl } from './urls.js';

export interface PaymentSettings {
  alipay?: AlipayOptions | undefined;
  wechat?: WechatOptions | undefined;
  stripe?: StripeOptions | undefined;
}

/** One provider's variables. Setting any of them turns the provider on. */
class Variables {
  constructor(private readonly prefix: string) {}

  static of(provider: string): Variables | undefined {
    const prefix = `DOORBUSTER_${provider}_`;
    return Object.keys(process.env).some((name) => name.startsWith(prefix)) ? new Variables(prefix) : undefined;
  }

  optional(name: string, pattern: RegExp, rule: string): string | undefined {
    const value = givenSecret(this.prefix + name)?.trim();
    if (value === undefined || pattern.test(value)) return value;
    throw new Failure(`${this.prefix}${name} must be ${rule}.`);
  }

  text(name: string, pattern: RegExp, rule: string): string {
    const value = this.optional(name, pattern, rule);
    if (value !== undefined) return value;
    throw new Failure(
      `${this.prefix}${name} is missing: it is ${rule}. Set it, or unset every ${this.prefix} variable.`,
    );
  }

  privateKey(): KeyObject {
    return rsaKey('private', `${this.prefix}PRIVATE_KEY`, this.text('PRIVATE_KEY', /./, 'your RSA private key'));
  }

  /** The provider's own. */
  publicKeys(provider: string): KeyObject[] {
    const variable = `${this.prefix}PUBLIC_KEY`;
    const pieces = piecesOf(this.text('PUBLIC_KEY', /./, `${provider}'s RSA public key`));
    const keys = pieces.map((piece) => rsaKey('public', variable, piece));
    const own = createPublicKey(this.privateKey());
    if (!keys.some((key) => key.equals(own))) return keys;
    throw new Failure(`${variable} is your own public key. It must be ${provider}'s.`);
  }

  certificates(name: string, file: string) {
    return certificates(this.prefix + name, this.text(name, /./, `the content of ${file}`));
  }

  rate(): number | undefined {
    const text = this.optional('RATE', /^[1-9]\d{0,4}$/, 'calls a second, as a whole number from 1 to 99999');
    return text === undefined ? undefined : Number(text);
  }

  url(): string | undefined {
    const url = this.optional('URL', /./, 'an address');
    return url && new URL(webUrl(`${this.prefix}URL`)(url)).origin;
  }
}

function alipayTrust(variables: Variables): AlipayOptions['trust'] {
  if (!['APP_CERT', 'PUBLIC_CERT', 'ROOT_CERT'].some((name) => variables.optional(name, /./, 'a certificate'))) {
    return variables.publicKeys('Alipay')[0] as KeyObject;
  }
  const [app] = variables.certificates('APP_CERT', 'appCertPublicKey_….crt');
  const [alipay] = variables.certificates('PUBLIC_CERT', 'alipayCertPublicKey_RSA2.crt');
  const roots = variables.certificates('ROOT_CERT', 'alipayRootCert.crt');
  const privateKey = variables.privateKey();
  if (!app.checkPrivateKey(privateKey)) {
    throw new Failure('DOORBUSTER_ALIPAY_APP_CERT is not the certificate of DOORBUSTER_ALIPAY_PRIVATE_KEY.');
  }
  if (alipay.checkPrivateKey(privateKey)) {
    throw new Failure("DOORBUSTER_ALIPAY_PUBLIC_CERT is your own certificate. It must be Alipay's.");
  }
  return { app: String(app), alipay: String(alipay), root: roots.join('') };
}

function wechatKeys(variables: Variables): Map<string, KeyObject> {
  const rule =
    "the id of each of WeChat Pay's keys, in their order and between commas: PUB_KEY_ID_…, or a certificate's serial number";
  const ids = variables
    .text('PUBLIC_KEY_ID', /^(PUB_KEY_ID_\w+|[\da-f]+)( *, *(PUB_KEY_ID_\w+|[\da-f]+))*$/i, rule)
    .toUpperCase()
    .split(/ *, */);
  const keys = variables.publicKeys('WeChat Pay');
  if (ids.length !== keys.length) {
    throw new Failure(
      `DOORBUSTER_WECHAT_PUBLIC_KEY_ID has ${ids.length} ids, and DOORBUSTER_WECHAT_PUBLIC_KEY ${keys.length} keys. Give one id for each key.`,
    );
  }
  return new Map(keys.map((key, i) => [ids[i] as string, key]));
}

export function readPaymentSettings(): PaymentSettings {
  const [alipay, wechat, stripe] = ['ALIPAY', 'WECHAT', 'STRIPE'].map(Variables.of);
  return {
    alipay: alipay && {
      appId: alipay.text('APP_ID', /^\d{1,32}$/, "the app's APPID, in digits"),
      sellerId: alipay.optional('SELLER_ID', /^2088\d{12}$/, '16 digits that start with 2088'),
      privateKey: alipay.privateKey(),
      trust: alipayTrust(alipay),
      rate: alipay.rate(),
      url: alipay.url(),
    },
    wechat: wechat && {
      appId: wechat.text('APP_ID', /^\w{1,32}$/, 'an AppID that is bound to the merchant'),
      miniProgramAppId: wechat.optional('MINI_PROGRAM_APP_ID', /^\w{1,32}$/, "the mini program's AppID"),
      merchantId: wechat.text('MERCHANT_ID', /^\d{1,32}$/, 'the merchant number, in digits'),
      serial: wechat
        .text('SERIAL', /^[\da-f]{1,64}$/i, "the serial number of the merchant's API certificate, in hex")
        .toUpperCase(),
      apiKey: wechat.text('API_KEY', /^[!-~]{32}$/, 'the APIv3 key, of 32 characters'),
      privateKey: wechat.privateKey(),
      publicKeys: wechatKeys(wechat),
      rate: wechat.rate(),
      url: wechat.url(),
    },
    stripe: stripe && {
      secretKey: stripe.text('SECRET_KEY', /^[sr]k_(live|test)_\w+$/, 'a secret or restricted key, sk_… or rk_…'),
      webhookSecret: stripe.text('WEBHOOK_SECRET', /^whsec_\S+$/, "the webhook endpoint's signing secret, whsec_…"),
      methods: (
        stripe.optional('METHODS', /^\w+( *, *\w+)*$/, 'payment method types, such as card,link') ?? 'card,link'
      ).split(/ *, */),
      rate: stripe.rate(),
      url: stripe.url(),
    },
  };
}

/** Loads only the SDKs that are used. */
export async function openProviders({ alipay, wechat, stripe }: PaymentSettings = {}): Promise<Provider[]> {
  const providers: Provider[] = [];
  if (alipay) providers.push(new (await import('../payments/providers/alipay.js')).Alipay(alipay));
  if (wechat) providers.push(new (await import('../payments/providers/wechat.js')).Wechat(wechat));
  if (stripe) providers.push(new (await import('../payments/providers/stripe.js')).Stripe(stripe));
  return providers;
}
