import { createPublicKey } from 'node:crypto';
import type { Provider } from '../payments/provider.js';
import type { AlipayOptions } from '../payments/providers/alipay.js';
import type { StripeOptions } from '../payments/providers/stripe.js';
import type { WechatOptions } from '../payments/providers/wechat-client.js';
import { Failure } from './failure.js';
import { rsaKey } from './keys.js';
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

  /** The merchant's private key, and the provider's public one. */
  keys(provider: string) {
    const read = (kind: 'private' | 'public', owner: string) => {
      const name = `${kind.toUpperCase()}_KEY`;
      return rsaKey(kind, this.prefix + name, this.text(name, /./, `${owner} RSA ${kind} key`));
    };
    const keys = { privateKey: read('private', 'your'), publicKey: read('public', `${provider}'s`) };
    if (!createPublicKey(keys.privateKey).equals(keys.publicKey)) return keys;
    throw new Failure(`${this.prefix}PUBLIC_KEY is your own public key. It must be ${provider}'s.`);
  }

  url(): string | undefined {
    const url = this.optional('URL', /./, 'an address');
    return url && new URL(webUrl(`${this.prefix}URL`)(url)).origin;
  }
}

export function readPaymentSettings(): PaymentSettings {
  const [alipay, wechat, stripe] = ['ALIPAY', 'WECHAT', 'STRIPE'].map(Variables.of);
  return {
    alipay: alipay && {
      appId: alipay.text('APP_ID', /^\d{1,32}$/, "the app's APPID, in digits"),
      sellerId: alipay.optional('SELLER_ID', /^2088\d{12}$/, '16 digits that start with 2088'),
      ...alipay.keys('Alipay'),
      url: alipay.url(),
    },
    wechat: wechat && {
      appId: wechat.text('APP_ID', /^\w{1,32}$/, 'an AppID that is bound to the merchant'),
      merchantId: wechat.text('MERCHANT_ID', /^\d{1,32}$/, 'the merchant number, in digits'),
      serial: wechat
        .text('SERIAL', /^[\da-f]{1,64}$/i, "the serial number of the merchant's API certificate, in hex")
        .toUpperCase(),
      apiKey: wechat.text('API_KEY', /^[!-~]{32}$/, 'the APIv3 key, of 32 characters'),
      publicKeyId: wechat
        .text('PUBLIC_KEY_ID', /^(PUB_KEY_ID_\w+|[\da-f]+)$/i, "the id of WeChat Pay's public key, PUB_KEY_ID_…")
        .toUpperCase(),
      ...wechat.keys('WeChat Pay'),
      url: wechat.url(),
    },
    stripe: stripe && {
      secretKey: stripe.text('SECRET_KEY', /^[sr]k_(live|test)_\w+$/, 'a secret or restricted key, sk_… or rk_…'),
      webhookSecret: stripe.text('WEBHOOK_SECRET', /^whsec_\S+$/, "the webhook endpoint's signing secret, whsec_…"),
      methods: (
        stripe.optional('METHODS', /^\w+( *, *\w+)*$/, 'payment method types, such as card,link') ?? 'card,link'
      ).split(/ *, */),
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
