import type { IncomingHttpHeaders } from 'node:http';
import Sdk from 'stripe';
import type { Checkout, Payment } from '../../domain/payment.js';
import {
  type CheckoutRequest,
  clamp,
  closeOrLookUp,
  type Notice,
  type Paid,
  type PaymentState,
  PLAIN_REPLIES,
  PROVIDER_TIMEOUT_MS,
  type Provider,
} from '../provider.js';
import { fromStripe, objectToAmount, toStripe } from './stripe-amounts.js';

export interface StripeOptions {
  secretKey: string;
  webhookSecret: string;
  /** A method whose result comes days later is of no use to a hold of minutes. */
  methods: string[];
  url?: string | undefined;
}

/** A session lasts from 30 minutes to 24 hours. A minute is kept clear at each end, for the clocks. */
const SHORTEST_MS = 31 * 60_000;
const LONGEST_MS = 1439 * 60_000;

function paidOf({
  payment_status,
  payment_intent: intent,
  amount_total,
  currency,
}: Sdk.Checkout.Session): Paid | undefined {
  if (payment_status !== 'paid' || !intent || amount_total === null || currency === null) return undefined;
  return {
    state: 'paid',
    reference: typeof intent === 'string' ? intent : intent.id,
    amount: fromStripe(amount_total, currency),
  };
}

function addressOf(url: string): Pick<Sdk.StripeConfig, 'host' | 'port' | 'protocol'> {
  const { hostname: host, port, protocol } = new URL(url);
  return protocol === 'http:' ? { host, port: port || 80, protocol: 'http' } : { host, port: port || 443 };
}

/** Stripe Checkout. */
export class Stripe implements Provider {
  readonly name = 'stripe';
  readonly replies = PLAIN_REPLIES;
  readonly objectTo = objectToAmount;
  readonly #sdk: Sdk;

  constructor(private readonly options: StripeOptions) {
    const { secretKey, url = 'https://api.stripe.com' } = options;
    this.#sdk = new Sdk(secretKey, {
      ...addressOf(url),
      timeout: PROVIDER_TIMEOUT_MS,
      maxNetworkRetries: 0,
      telemetry: false,
    });
  }

  async start({ paymentId, mark, title, amount, payBy, now, returnUrl }: CheckoutRequest): Promise<Checkout> {
    const price = {
      currency: amount.currency.toLowerCase(),
      unit_amount: toStripe(amount),
      product_data: { name: title },
    };
    const { id, url, expires_at } = await this.#sdk.checkout.sessions.create(
      {
        mode: 'payment',
        line_items: [{ quantity: 1, price_data: price }],
        allowed_payment_method_types: this.options.methods,
        // The order is matched on its own currency.
        adaptive_pricing: { enabled: false },
        client_reference_id: paymentId,
        metadata: { doorbuster: mark },
        expires_at: Math.floor(clamp(payBy, now + SHORTEST_MS, now + LONGEST_MS) / 1000),
        success_url: returnUrl,
        cancel_url: returnUrl,
      },
      { idempotencyKey: `checkout-${paymentId}` },
    );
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
    if (event.type === 'refund.failed') {
      return { state: 'refund_failed', paymentId: event.data.object.metadata?.doorbuster ?? '' };
    }
    if (event.type !== 'checkout.session.completed' && event.type !== 'checkout.session.async_payment_succeeded') {
      return { state: 'other' };
    }
    const session = event.data.object;
    const mark = session.metadata?.doorbuster;
    // Anyone can put a client_reference_id on the link of another product. Only a holder of the key can set metadata.
    const paid = mark ? paidOf(session) : undefined;
    return paid ? { ...paid, paymentId: session.client_reference_id ?? '', mark } : { state: 'other' };
  }

  async lookUp({ checkout }: Payment): Promise<PaymentState> {
    const session = await this.#sdk.checkout.sessions.retrieve(checkout?.handle ?? '', { expand: ['payment_intent'] });
    const intent = session.payment_intent as Sdk.PaymentIntent | null;
    // A delayed method leaves the session complete and unpaid, both while it runs and after it has failed.
    const hasFailed =
      session.status === 'complete' && ['canceled', 'requires_payment_method'].includes(intent?.status ?? '');
    return paidOf(session) ?? { state: session.status === 'expired' || hasFailed ? 'closed' : 'open' };
  }

  close(payment: Payment): Promise<PaymentState> {
    return closeOrLookUp(this.#sdk.checkout.sessions.expire(payment.checkout?.handle ?? ''), () =>
      this.lookUp(payment),
    );
  }

  async refund({ id, reference, amount }: Payment): Promise<boolean> {
    // Stripe forgets an idempotency key after a day, and someone may have refunded in the Dashboard.
    const { data: refunds } = await this.#sdk.refunds.list({ payment_intent: reference, limit: 100 });
    const sumOf = (...statuses: string[]) =>
      refunds.reduce((sum, refund) => sum + (statuses.includes(refund.status ?? '') ? refund.amount : 0), 0);
    const total = toStripe(amount);
    if (sumOf('succeeded', 'pending', 'requires_action') < total) {
      const own = refunds.find(({ metadata }) => metadata?.doorbuster === id);
      if (own)
        throw new Error(`Stripe reports the refund as ${own.status} (${own.failure_reason ?? 'no reason given'})`);
      // With no amount, it is for all that has not been refunded.
      const params = { payment_intent: reference, metadata: { doorbuster: id } };
      refunds.push(await this.#sdk.refunds.create(params, { idempotencyKey: `refund-${id}` }));
    }
    return sumOf('succeeded') >= total;
  }
}
