import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import type { Incoming, Outgoing } from '../web-server.js';
import { type NoticeOptions, type Signed, StandIn, type Trade, type TradeRefund } from './stand-in.js';

const SECRET_KEY = 'sk_test_ofTheTests';
const WEBHOOK_SECRET = 'whsec_ofTheTests';
const STATUSES = { open: 'open', paid: 'complete', closed: 'expired' };
const REFUND_STATUSES = { done: 'succeeded', slow: 'pending', bounced: 'failed', closed: 'canceled' };
/** Half a US dollar, for an account that is paid out in those. */
const LEAST: Record<string, number> = { usd: 50, cny: 360, idr: 800_000 };

const reply = (status: number, body: object): Outgoing => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});
const refuse = (message: string, code?: string, status = 400) =>
  reply(status, { error: { type: 'invalid_request_error', code, message } });

export class StripeStandIn extends StandIn {
  readonly name = 'stripe';
  limit = 25;
  /** As some accounts have, by default. */
  hasManagedPayments = true;
  readonly #replies = new Map<unknown, Outgoing>();

  get env() {
    return {
      DOORBUSTER_STRIPE_SECRET_KEY: SECRET_KEY,
      DOORBUSTER_STRIPE_WEBHOOK_SECRET: WEBHOOK_SECRET,
      DOORBUSTER_STRIPE_URL: this.url,
    };
  }

  visit(url: string): Trade {
    return this.trades.get(url.split('cs_test_')[1] ?? '') as Trade;
  }

  notice(trade: Trade, options?: NoticeOptions): Signed {
    return this.event('checkout.session.completed', this.session(trade), options);
  }

  refundNotice(trade: Trade, id: string): Signed {
    const isBounced = trade.refunds.get(id)?.state === 'bounced';
    return this.event(isBounced ? 'refund.failed' : 'refund.updated', this.#describeRefund(trade, id));
  }

  disputeNotice({ id, reference, amount, currency }: Trade, status: 'needs_response' | 'won' | 'lost'): Signed {
    const dispute = { id: `dp_${id}`, object: 'dispute', amount, currency, payment_intent: reference, status };
    return this.event(`charge.dispute.${status === 'needs_response' ? 'created' : 'closed'}`, dispute);
  }

  event(
    type: string,
    object: object,
    { sentAt = Date.now(), forged, otherMerchant, isOneLine }: NoticeOptions = {},
  ): Signed {
    const event = { id: `evt_${randomUUID()}`, object: 'event', type, livemode: false, data: { object } };
    const body = JSON.stringify({ ...event, ...(otherMerchant && { account: 'acct_other' }) }, null, isOneLine ? 0 : 2);
    const time = Math.floor(sentAt / 1000);
    const signature = createHmac('sha256', forged ? 'whsec_other' : WEBHOOK_SECRET)
      .update(`${time}.${body}`)
      .digest('hex');
    return {
      body,
      headers: { 'content-type': 'application/json; charset=utf-8', 'stripe-signature': `t=${time},v1=${signature}` },
    };
  }

  session({ id, mark, amount, currency, state, reference, deadline }: Trade, expand = false) {
    const intent = expand ? { id: reference, status: 'succeeded' } : reference;
    return {
      ...{ id: `cs_test_${id}`, object: 'checkout.session', client_reference_id: id, amount_total: amount, currency },
      metadata: { doorbuster: mark },
      status: STATUSES[state],
      payment_status: state === 'paid' ? 'paid' : 'unpaid',
      payment_intent: state === 'paid' ? intent : null,
      expires_at: deadline / 1000,
      url: `${this.url}/c/pay/cs_test_${id}`,
    };
  }

  protected tooFast(): Outgoing {
    return refuse('Request rate limit exceeded.', 'rate_limit', 429);
  }

  /** A key is good for one repeat, such as the SDK's own after a cut connection. Later it is as if a day had passed. */
  protected handle(request: Incoming): Outgoing {
    const key = request.headers['idempotency-key'];
    const answer = this.#replies.get(key) ?? this.#route(request);
    if (!this.#replies.delete(key) && key && answer.status === 200) this.#replies.set(key, answer);
    return answer;
  }

  #route({ method, path, headers, body }: Incoming): Outgoing {
    assert.equal(headers.authorization, `Bearer ${SECRET_KEY}`);
    const { pathname, searchParams } = new URL(path, this.url);
    const fields = method === 'GET' ? searchParams : new URLSearchParams(body);
    if (pathname === '/v1/checkout/sessions' && method === 'GET') {
      const found = [...this.trades.values()].filter(({ reference }) => reference === fields.get('payment_intent'));
      return reply(200, { object: 'list', data: found.map((trade) => this.session(trade)), has_more: false });
    }
    if (pathname === '/v1/checkout/sessions') return this.#create(fields);
    if (pathname === '/v1/refunds') return this.#refund(method, fields);

    const [, id = '', expire] = /^\/v1\/checkout\/sessions\/cs_test_(\w+)(\/expire)?$/.exec(pathname) ?? [];
    const trade = this.trades.get(id);
    assert(trade, 'no such session');
    if (expire && trade.state !== 'open') return refuse('Only an open session can be expired.');
    if (expire) trade.state = 'closed';
    return reply(200, this.session(trade, fields.get('expand[0]') === 'payment_intent'));
  }

  #create(fields: URLSearchParams): Outgoing {
    const price = (name: string) => fields.get(`line_items[0][price_data]${name}`) ?? '';
    const deadline = Number(fields.get('expires_at')) * 1000 || Date.now() + 86_400_000;
    assert(deadline - Date.now() >= 1_800_000 && deadline - Date.now() <= 86_400_000, 'expires_at is out of range');
    assert(fields.get('mode') === 'payment' && URL.canParse(fields.get('success_url') ?? ''));
    assert.match(`${price('[unit_amount]')} ${price('[currency]')}`, /^\d{1,12} [a-z]{3}$/);
    assert(
      !this.hasManagedPayments || fields.get('managed_payments[enabled]') === 'false',
      'these parameters need Managed Payments off',
    );
    const email = fields.get('customer_email') ?? undefined;
    if (email !== undefined && !/^[\w.+-]+@\w+\.\w+$/.test(email)) return refuse('Invalid email.', 'email_invalid');
    const trade = {
      id: fields.get('client_reference_id') ?? randomUUID().replaceAll('-', ''),
      mark: fields.get('metadata[doorbuster]') ?? undefined,
      amount: Number(price('[unit_amount]')) * Number(fields.get('line_items[0][quantity]')),
      currency: price('[currency]'),
      title: price('[product_data][name]'),
      deadline,
      email,
    };
    if (trade.amount < (LEAST[trade.currency] ?? 1)) return refuse('The total is too small.', 'amount_too_small');
    return reply(200, this.session(this.add(trade, 'pi_')));
  }

  #refund(method: string, fields: URLSearchParams): Outgoing {
    const trade = this.byReference(fields.get('payment_intent'));
    if (method === 'GET') {
      const newestFirst = [...trade.refunds.keys()].reverse().map((id) => this.#describeRefund(trade, id));
      return reply(200, { object: 'list', data: newestFirst, has_more: false });
    }
    const id = fields.get('metadata[doorbuster]') ?? '';
    // Stripe itself would make a second one.
    assert(!trade.refunds.has(id), 'asked twice for one refund');
    const fault = this.addRefund(trade, id, Number(fields.get('amount') ?? this.refundable(trade)));
    if (fault) return refuse(fault === 'no balance' ? 'Insufficient funds.' : 'More than is unrefunded.');
    return reply(200, this.#describeRefund(trade, id));
  }

  #describeRefund({ refunds, reference, currency }: Trade, id: string) {
    const { amount, state } = refunds.get(id) as TradeRefund;
    return {
      ...{ id: `re_${id}`, object: 'refund', amount, currency, payment_intent: reference },
      status: REFUND_STATUSES[state],
      metadata: id.startsWith('outside') ? {} : { doorbuster: id },
    };
  }
}
