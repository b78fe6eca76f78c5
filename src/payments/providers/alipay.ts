import type { KeyObject } from 'node:crypto';
import { AlipayRequestError, AlipaySdk } from 'alipay-sdk';
import { fromDecimal, toDecimal } from '../../domain/money.js';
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
import { beijingTime, FIFTEEN_DAYS_MS, MINUTE_MS, objectToAllButYuan, SHORTEST_MS, subjectOf } from './china.js';

export interface AlipayOptions {
  appId: string;
  sellerId?: string | undefined;
  privateKey: KeyObject;
  /** Alipay's, not the app's. */
  publicKey: KeyObject;
  url?: string | undefined;
}

type Trade = Record<string, string | undefined>;

/** Alipay gives up on a notice after about 25 hours. */
const STALE_MS = 48 * 60 * MINUTE_MS;
const PAGES = {
  desktop: { method: 'alipay.trade.page.pay', product: 'FAST_INSTANT_TRADE_PAY' },
  mobile: { method: 'alipay.trade.wap.pay', product: 'QUICK_WAP_WAY' },
};

/** Alipay reads a time as Beijing's. The SDK would write this machine's. */
const alipayTime = (ms: number) => beijingTime(ms).replace('T', ' ');

function paidOf({ trade_status: status, trade_no: reference, total_amount: total = '' }: Trade): Paid | undefined {
  if (status !== 'TRADE_SUCCESS' && status !== 'TRADE_FINISHED') return undefined;
  const amount = fromDecimal(total, 'CNY');
  if (!amount || !reference) throw new Error('Alipay reported a paid trade without its number or amount');
  return { state: 'paid', reference, amount };
}

/** Alipay's desktop and mobile web payments, in public-key mode. */
export class Alipay implements Provider {
  readonly name = 'alipay';
  readonly replies = PLAIN_REPLIES;
  readonly objectTo = objectToAllButYuan;
  readonly #sdk: AlipaySdk;

  constructor(private readonly options: AlipayOptions) {
    const { appId, privateKey, publicKey, url = 'https://openapi.alipay.com' } = options;
    this.#sdk = new AlipaySdk({
      appId,
      keyType: 'PKCS8',
      privateKey: String(privateKey.export({ type: 'pkcs8', format: 'pem' })).trim(),
      alipayPublicKey: String(publicKey.export({ type: 'spki', format: 'pem' })).trim(),
      endpoint: url,
      gateway: `${url}/gateway.do`,
      timeout: PROVIDER_TIMEOUT_MS,
    });
  }

  /** This only signs a link. The trade does not exist until the buyer acts on it. */
  async start({
    paymentId,
    mark,
    title,
    amount,
    payBy,
    now,
    device,
    notifyUrl,
    returnUrl,
  }: CheckoutRequest): Promise<Checkout> {
    const payableUntil = clamp(payBy, now + SHORTEST_MS, now + FIFTEEN_DAYS_MS - MINUTE_MS);
    const url = this.#sdk.pageExecute(PAGES[device].method, 'GET', {
      timestamp: alipayTime(now),
      notifyUrl,
      returnUrl,
      bizContent: {
        out_trade_no: paymentId,
        product_code: PAGES[device].product,
        subject: subjectOf(title),
        total_amount: toDecimal(amount),
        // timeout_express would count from when the buyer signs in, and so could outlast the hold by any time.
        time_expire: alipayTime(payableUntil),
        passback_params: mark,
        ...(device === 'mobile' && { quit_url: returnUrl }),
      },
    });
    return { type: 'redirect', url, payableUntil, opensUntil: payableUntil - MINUTE_MS };
  }

  readNotice(body: Buffer): Notice {
    const { appId, sellerId } = this.options;
    const form: Trade = Object.fromEntries(new URLSearchParams(body.toString()));
    // The SDK takes the algorithm from the message.
    if (form.sign_type !== 'RSA2' || !this.#sdk.checkNotifySignV2(form)) return { state: 'forged' };
    const sentAt = Date.parse(`${form.notify_time?.replace(' ', 'T')}+08:00`);
    if (!(Date.now() - sentAt < STALE_MS)) return { state: 'forged' };

    const isOurs = form.app_id === appId && (!sellerId || form.seller_id === sellerId);
    // A partial refund is announced with the status of a payment.
    const paid = isOurs && form.refund_fee === undefined ? paidOf(form) : undefined;
    return paid ? { ...paid, paymentId: form.out_trade_no ?? '', mark: form.passback_params } : { state: 'other' };
  }

  async lookUp({ id }: Payment): Promise<PaymentState> {
    try {
      const trade = await this.#call('query', { out_trade_no: id });
      return paidOf(trade) ?? { state: trade.trade_status === 'TRADE_CLOSED' ? 'closed' : 'open' };
    } catch (error) {
      if (error instanceof AlipayRequestError && error.code === 'ACQ.TRADE_NOT_EXIST') return { state: 'unopened' };
      throw error;
    }
  }

  close(payment: Payment): Promise<PaymentState> {
    return closeOrLookUp(this.#call('close', { out_trade_no: payment.id }), () => this.lookUp(payment));
  }

  async refund({ id, reference, amount }: Payment): Promise<boolean> {
    const refund = { trade_no: reference, out_request_no: id };
    const isDone = async () => (await this.#call('fastpay/refund/query', refund)).refund_status === 'REFUND_SUCCESS';
    try {
      // Only Y says that this call moved the money. N is also the answer to a repeat.
      if ((await this.#call('refund', { ...refund, refund_amount: toDecimal(amount) })).fund_change === 'Y')
        return true;
    } catch (error) {
      if (!(await isDone().catch(() => false))) throw error;
      return true;
    }
    return isDone();
  }

  /** Unlike the SDK's `exec`, `curl` checks the signature of the reply. */
  async #call(action: string, body: Trade): Promise<Trade> {
    return (await this.#sdk.curl<Trade>('POST', `/v3/alipay/trade/${action}`, { body })).data;
  }
}
