import type { IncomingHttpHeaders } from 'node:http';
import Sdk from 'stripe';
import type { Money } from '../../domain/money.js';
import type { Checkout, Payment } from '../../domain/payment.js';
import { numberOf, type Refund, type RefundReport } from '../../domain/refund.js';
import {
  type CheckoutRequest,
  clamp,
  closeOrLookUp,
  type NextCall,
  type Notice,
  type PaidNotice,
  type PaymentState,
  PLAIN_REPLIES,
  PROVIDER_TIMEOUT_MS,
  type Provider,
  type Trouble,
  troubleOfStatus,
} from '../provider.js';
import { isSurelyEnough, objectToAmount, objectToFraction, toStripe } from './stripe-amounts.js';
import { noticeOf, paidNoticeOf, paidOf, reportOf } from './stripe-objects.js';

export interface StripeOptions {
  secretKey: string;
  webhookSecret: string;
  /** A method whose result comes days later is of no use to a hold of minutes. */
  methods: string[];
  rate?: number | undefined;
  url?: string | undefined;
}

/** A session lasts from 30 minutes to 24 hours. A minute is kept clear at each end, for the clocks. */
const SHORTEST_MS = 31 * 60_000;
const LONGEST_MS = 1439 * 60_000;

/** Stripe allows 25 a second on an endpoint, which the shop's other traffic shares. */
const USUAL_RATE = 20;
/** Its minimum moves with exchange rates. */
const REMEMBER_MS = 3_600_000;
const EMAIL = /^[^\s@]{1,64}@[^\s@]{1,255}$/;

function addressOf(url: string): Pick<Sdk.StripeConfig, 'host' | 'port' | 'protocol'> {
  const { hostname: host, port, protocol } = new URL(url);
  return protocol === 'http:' ? { host, port: port || 80, protocol: 'http' } : { host, port: port || 443 };
}

/** Stripe Checkout. */
export class Stripe implements Provider {
  readonly name = 'stripe';
  readonly replies = PLAIN_REPLIES;
  readonly objectToRefund = objectToFraction;
  readonly rate: number;
  /** By currency, what Stripe has refused and taken. */
  readonly #tooSmall = new Map<string, { amount: number; until: number }>();
  readonly #enough = new Map<string, number>();
  readonly #sdk: Sdk;

  constructor(private readonly options: StripeOptions) {
    const { secretKey, rate = USUAL_RATE, url = 'https://api.stripe.com' } = options;
    this.rate = rate;
    this.#sdk = new Sdk(secretKey, {
      ...addressOf(url),
      timeout: PROVIDER_TIMEOUT_MS,
      maxNetworkRetries: 0,
      telemetry: false,
    });
  }

  troubleOf(error: unknown): Trouble {
    return troubleOfStatus(error instanceof Sdk.errors.StripeError ? error.statusCode : undefined);
  }

  objectTo(money: Money): string | undefined {
    const known = this.#tooSmall.get(money.currency);
    if (known && money.amount <= known.amount && performance.now() < known.until)
      return 'says that this is under the minimum for the account';
    return objectToAmount(money, this.options.methods.includes('card'));
  }

  /** The minimum depends on the currency in which the account is paid out, so a small price is tried on a session. */
  async askAbout(amount: Money, next: NextCall): Promise<void> {
    if (isSurelyEnough(amount) || amount.amount >= (this.#enough.get(amount.currency) ?? Infinity)) return;
    await next();
    const { id } = await this.#create(amount, 'Price check', { success_url: 'https://stripe.com/' });
    this.#enough.set(amount.currency, amount.amount);
    await next();
    await this.#sdk.checkout.sessions.expire(id);
  }

  async start(request: CheckoutRequest, next: NextCall): Promise<Checkout> {
    const { paymentId, mark, title, amount, payBy, now, returnUrl } = request;
    const params = {
      client_reference_id: paymentId,
      metadata: { doorbuster: mark },
      expires_at: Math.floor(clamp(payBy, now + SHORTEST_MS, now + LONGEST_MS) / 1000),
      success_url: returnUrl,
      cancel_url: returnUrl,
    };
    const email = EMAIL.exec(request.email?.trim() ?? '')?.[0];
    const opening = this.#create(amount, title, { ...params, customer_email: email }, `checkout-${paymentId}`);
    const { id, url, expires_at } = await opening.catch(async (error) => {
      // A mistyped address must not keep its buyer from paying.
      if (!email || (error.code !== 'email_invalid' && error.param !== 'customer_email')) throw error;
      await next();
      return this.#create(amount, title, params, `checkout-${paymentId}-no-email`);
    });
    if (!url) throw new Error('Stripe opened a session without a page');
    return {
      type: 'redirect',
      url,
      handle: id,
      opensUntil: expires_at * 1000 - 60_000,
      payableUntil: expires_at * 1000,
    };
  }

  readNotice(body: Buffer, headers: IncomingHttpHeaders): Notice {
    const { secretKey, webhookSecret } = this.options;
    let event: Sdk.Event;
    try {
      event = this.#sdk.webhooks.constructEvent(body, headers['stripe-signature'] ?? '', webhookSecret);
    } catch {
      return { state: 'forged' };
    }
    // `account` marks the event of a connected account.
    if (event.account || event.livemode !== /^\w\w_live_/.test(secretKey)) return { state: 'other' };
    return noticeOf(event) ?? { state: 'other' };
  }

  async lookUp({ checkout }: Payment): Promise<PaymentState> {
    const session = await this.#sdk.checkout.sessions.retrieve(checkout?.handle ?? '', { expand: ['payment_intent'] });
    const intent = session.payment_intent as Sdk.PaymentIntent | null;
    // A delayed method leaves the session complete and unpaid, both while it runs and after it has failed.
    const hasFailed =
      session.status === 'complete' && ['canceled', 'requires_payment_method'].includes(intent?.status ?? '');
    return paidOf(session) ?? { state: session.status === 'expired' || hasFailed ? 'closed' : 'open' };
  }

  async findPaid(reference: string): Promise<PaidNotice | undefined> {
    const [session] = (await this.#sdk.checkout.sessions.list({ payment_intent: reference, limit: 1 })).data;
    return session && paidNoticeOf(session);
  }

  close(payment: Payment, next: NextCall): Promise<PaymentState> {
    return closeOrLookUp(this, payment, this.#sdk.checkout.sessions.expire(payment.checkout?.handle ?? ''), next);
  }

  async refund(refund: Refund, payment: Payment, next: NextCall): Promise<RefundReport[]> {
    // Stripe forgets an idempotency key after a day, and someone may have refunded in the Dashboard.
    const { data } = await this.#sdk.refunds.list({ payment_intent: payment.reference, limit: 100 });
    const reports = data.reverse().map(reportOf);
    const number = numberOf(refund);
    const gone = reports.reduce((sum, { state, amount }) => sum + (state === 'failed' ? 0 : amount.amount), 0);
    const isThere = refund.reference !== null || reports.some((report) => report.number === number);
    // If earlier refunds leave too little, send nothing now. Storing the reports lowers this refund's amount, and it
    // is tried again.
    if (isThere || gone + refund.amount.amount > payment.amount.amount) return reports;

    await next();
    const amount = toStripe(refund.amount);
    const params = { payment_intent: payment.reference, amount, metadata: { doorbuster: number } };
    // Stripe replays an error for the same idempotency key, so a failing refund gets a new key each minute. The list
    // above keeps it from being made twice.
    const round = refund.failingSince === null ? '' : `-${Math.floor(Date.now() / 60_000)}`;
    const made = await this.#sdk.refunds.create(params, { idempotencyKey: `refund-${number}-${amount}${round}` });
    return [...reports, reportOf(made)];
  }

  async #create(amount: Money, name: string, params: Sdk.Checkout.SessionCreateParams, idempotencyKey?: string) {
    const price = { currency: amount.currency.toLowerCase(), unit_amount: toStripe(amount), product_data: { name } };
    const usual: Sdk.Checkout.SessionCreateParams = {
      mode: 'payment',
      line_items: [{ quantity: 1, price_data: price }],
      allowed_payment_method_types: this.options.methods,
      // The order is matched on its own amount and currency. These would convert it, or add tax.
      adaptive_pricing: { enabled: false },
      managed_payments: { enabled: false },
    };
    return this.#sdk.checkout.sessions.create({ ...usual, ...params }, { idempotencyKey }).catch((error) => {
      if (error.code === 'amount_too_small') {
        this.#tooSmall.set(amount.currency, { amount: amount.amount, until: performance.now() + REMEMBER_MS });
      }
      throw error;
    });
  }
}
