import type { KeyObject } from 'node:crypto';
import { AlipayRequestError, AlipaySdk } from 'alipay-sdk';
import { fromDecimal, toDecimal } from '../../domain/money.js';
import type { Checkout, Payment, PayWish } from '../../domain/payment.js';
import { numberOf, type Refund, type RefundReport } from '../../domain/refund.js';
import {
  type CheckoutRequest,
  clamp,
  closeOrLookUp,
  type NextCall,
  type Notice,
  type Paid,
  type PaymentState,
  PLAIN_REPLIES,
  PROVIDER_TIMEOUT_MS,
  type Provider,
  type Trouble,
  troubleOfStatus,
} from '../provider.js';
import { beijingTime, FIFTEEN_DAYS_MS, MINUTE_MS, objectToAllButYuan, SHORTEST_MS, subjectOf } from './china.js';

export interface AlipayOptions {
  appId: string;
  sellerId?: string | undefined;
  privateKey: KeyObject;
  /** Alipay's public key, or else the three certificates as PEM. */
  trust: KeyObject | { app: string; alipay: string; root: string };
  rate?: number | undefined;
  url?: string | undefined;
}

type Trade = Record<string, string | undefined>;

/** Alipay gives up on a notice after about 25 hours. */
const STALE_MS = 48 * 60 * MINUTE_MS;
/** Alipay sets its limit for each app, and publishes none. */
const USUAL_RATE = 50;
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

/** Alipay's desktop and mobile web payments. */
export class Alipay implements Provider {
  readonly name = 'alipay';
  readonly replies = PLAIN_REPLIES;
  readonly objectTo = objectToAllButYuan;
  readonly startsWithoutCall = true;
  readonly rate: number;
  readonly #sdk: AlipaySdk;

  constructor(private readonly options: AlipayOptions) {
    const { appId, privateKey, trust, rate = USUAL_RATE, url = 'https://openapi.alipay.com' } = options;
    this.rate = rate;
    this.#sdk = new AlipaySdk({
      appId,
      keyType: 'PKCS8',
      privateKey: String(privateKey.export({ type: 'pkcs8', format: 'pem' })).trim(),
      ...('root' in trust
        ? { appCertContent: trust.app, alipayPublicCertContent: trust.alipay, alipayRootCertContent: trust.root }
        : { alipayPublicKey: String(trust.export({ type: 'spki', format: 'pem' })).trim() }),
      endpoint: url,
      gateway: `${url}/gateway.do`,
      timeout: PROVIDER_TIMEOUT_MS,
    });
  }

  troubleOf(error: unknown): Trouble {
    if (!(error instanceof AlipayRequestError)) return 'silent';
    return /call-limited/.test(error.code ?? '') ? 'throttled' : troubleOfStatus(error.responseHttpStatus);
  }

  /** WeChat does not open Alipay's links. */
  worksFor({ device }: Pick<PayWish, 'device'>): boolean {
    return device === 'desktop' || device === 'mobile';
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
    const page = PAGES[device === 'desktop' ? 'desktop' : 'mobile'];
    const url = this.#sdk.pageExecute(page.method, 'GET', {
      timestamp: alipayTime(now),
      notifyUrl,
      returnUrl,
      bizContent: {
        out_trade_no: paymentId,
        product_code: page.product,
        subject: subjectOf(title),
        total_amount: toDecimal(amount),
        // timeout_express would count from when the buyer signs in, and so could outlast the hold by any time.
        time_expire: alipayTime(payableUntil),
        passback_params: mark,
        ...(device !== 'desktop' && { quit_url: returnUrl }),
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

    if (form.app_id !== appId || (sellerId && form.seller_id !== sellerId)) return { state: 'other' };
    const { out_trade_no: paymentId = '', passback_params: mark, out_biz_no: number } = form;
    const isRefund = form.refund_fee !== undefined;
    // A trade that is refunded in full is called closed.
    const money = paidOf(isRefund ? { ...form, trade_status: 'TRADE_SUCCESS' } : form);
    if (!money) return { state: 'other' };
    const paid = { ...money, paymentId, mark };
    if (!isRefund) return paid;
    // `refund_fee` is the sum of all the trade's refunds, and so does not tell the amount of this one.
    return number ? { state: 'refund', reference: paid.reference, paid, report: { number } } : { state: 'other' };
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

  close(payment: Payment, next: NextCall): Promise<PaymentState> {
    return closeOrLookUp(this, payment, this.#call('close', { out_trade_no: payment.id }), next);
  }

  async refund(refund: Refund, { reference }: Payment, next: NextCall): Promise<RefundReport[]> {
    const { amount } = refund;
    const number = numberOf(refund);
    const names = { trade_no: reference, out_request_no: number };
    const report = (state: RefundReport['state']) => [{ number, reference: number, amount, state }];
    const isDone = async () => {
      await next();
      return (await this.#call('fastpay/refund/query', names)).refund_status === 'REFUND_SUCCESS';
    };
    try {
      // Only Y says that this call moved the money. N is also the answer to a repeat.
      if ((await this.#call('refund', { ...names, refund_amount: toDecimal(amount) })).fund_change === 'Y')
        return report('done');
    } catch (error) {
      if (this.troubleOf(error) === 'throttled' || !(await isDone().catch(() => false))) throw error;
      return report('done');
    }
    return report((await isDone()) ? 'done' : 'pending');
  }

  async lookUpRefund(number: string, { reference }: Payment): Promise<RefundReport> {
    const found = await this.#call('fastpay/refund/query', { trade_no: reference, out_request_no: number });
    const amount = fromDecimal(found.refund_amount ?? '', 'CNY');
    if (!amount || found.refund_status !== 'REFUND_SUCCESS')
      throw new Error('Alipay does not yet confirm a refund that it told of');
    return { number, reference: number, amount, state: 'done' };
  }

  /** Unlike the SDK's `exec`, `curl` checks the signature of the reply. */
  async #call(action: string, body: Trade): Promise<Trade> {
    try {
      return (await this.#sdk.curl<Trade>('POST', `/v3/alipay/trade/${action}`, { body })).data;
    } catch (error) {
      // Its message alone often says no more than that something failed.
      if (error instanceof AlipayRequestError && error.code) error.message = `${error.code}: ${error.message}`;
      throw error;
    }
  }
}
