import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Checkout, JsapiParams, Payment, PayWish } from '../../domain/payment.js';
import { numberOf, type Refund, type RefundReport } from '../../domain/refund.js';
import {
  type CheckoutRequest,
  clamp,
  closeOrLookUp,
  type NextCall,
  type Notice,
  type Paid,
  type PaymentState,
  type Provider,
  type Trouble,
  troubleOfStatus,
} from '../provider.js';
import { beijingTime, MINUTE_MS, objectToAllButYuan, SHORTEST_MS, subjectOf } from './china.js';
import { type Sealed, WechatClient, WechatError, type WechatOptions } from './wechat-client.js';

interface Transaction {
  appid: string;
  mchid: string;
  out_trade_no: string;
  transaction_id: string;
  trade_state: string;
  attach?: string;
  /** `payer_total` is less when the buyer used a coupon of WeChat's, but the merchant is owed `total`. */
  amount: { total: number; currency?: string };
}

const REFUND_STATES = { SUCCESS: 'done', PROCESSING: 'pending', CLOSED: 'closed', ABNORMAL: 'blocked' } as const;

interface WechatRefund {
  refund_id: string;
  out_refund_no: string;
  status: keyof typeof REFUND_STATES;
  amount: { refund: number; total: number };
}

type RefundNotice = Omit<WechatRefund, 'status'> &
  Pick<Transaction, 'mchid' | 'out_trade_no' | 'transaction_id'> & { refund_status: WechatRefund['status'] };

/** Under its limit of 150 refunds a second, and under that of 6 which fail. */
const USUAL_RATE = 100;
const REFUND_RATE = 5;
const LONGEST_MS = 7 * 24 * 60 * MINUTE_MS;
/** A QR code and a prepay id last 2 hours and an H5 link 5 minutes, whatever the deadline. */
const OPENS_FOR_MS = { h5: 4 * MINUTE_MS, other: 110 * MINUTE_MS };
const BY_OUR_NUMBER = '/v3/pay/transactions/out-trade-no';
const REFUNDS = '/v3/refund/domestic/refunds';

const failure = (status: number, message: string) => ({
  status,
  type: 'application/json',
  body: JSON.stringify({ code: 'FAIL', message }),
});

function paidOf({ trade_state: state, transaction_id: reference, amount }: Transaction): Paid | undefined {
  if (state !== 'SUCCESS') return undefined;
  return { state: 'paid', reference, amount: { amount: amount.total, currency: amount.currency ?? 'CNY' } };
}

const yuan = (amount: number) => ({ amount, currency: 'CNY' });

function reportOf({ refund_id: reference, out_refund_no: number, status, amount }: WechatRefund): RefundReport {
  const cause = status === 'ABNORMAL' ? 'ABNORMAL, which has to be settled in the merchant platform' : status;
  return { number, reference, amount: yuan(amount.refund), state: REFUND_STATES[status], cause };
}

/** WeChat Pay: a QR code on a desktop (Native), a link that opens the app on a phone (H5), and JSAPI inside WeChat. */
export class Wechat implements Provider {
  readonly name = 'wechat';
  readonly replies = {
    stored: { status: 204, type: 'application/json', body: '' },
    refused: failure(401, 'The signature is wrong or stale'),
    failed: failure(503, 'The notice could not be stored'),
  };
  readonly objectTo = objectToAllButYuan;
  readonly refundRate = REFUND_RATE;
  readonly rate: number;
  readonly #client: WechatClient;

  constructor(private readonly options: WechatOptions) {
    this.#client = new WechatClient(options);
    this.rate = options.rate ?? USUAL_RATE;
  }

  troubleOf(error: unknown): Trouble {
    if (!(error instanceof WechatError)) return 'silent';
    return error.code === 'FREQUENCY_LIMITED' ? 'throttled' : troubleOfStatus(error.status);
  }

  worksFor({ device, openid }: Pick<PayWish, 'device' | 'openid'>): boolean {
    return device === 'desktop' || device === 'mobile' || openid !== undefined;
  }

  async start(request: CheckoutRequest): Promise<Checkout> {
    const { now, device, returnUrl } = request;
    const payableUntil = clamp(request.payBy, now + SHORTEST_MS, now + LONGEST_MS);
    const times = {
      payableUntil,
      opensUntil: Math.min(payableUntil, now + OPENS_FOR_MS[device === 'mobile' ? 'h5' : 'other']),
    };
    const order = {
      appid: (device === 'mini_program' && this.options.miniProgramAppId) || this.options.appId,
      mchid: this.options.merchantId,
      description: subjectOf(request.title),
      out_trade_no: request.paymentId,
      time_expire: `${beijingTime(payableUntil)}+08:00`,
      attach: request.mark,
      notify_url: request.notifyUrl,
      amount: { total: request.amount.amount, currency: 'CNY' },
    };
    if (device === 'desktop') {
      const { code_url: url } = await this.#client.call<{ code_url: string }>(
        'POST',
        '/v3/pay/transactions/native',
        order,
      );
      return { type: 'qr', url, ...times };
    }
    if (device !== 'mobile') {
      const fields = { ...order, payer: { openid: request.openid } };
      const { prepay_id: id } = await this.#client.call<{ prepay_id: string }>(
        'POST',
        '/v3/pay/transactions/jsapi',
        fields,
      );
      return { type: 'jsapi', url: returnUrl, params: this.#paramsFor(order.appid, id, now), ...times };
    }
    const { h5_url: url } = await this.#client.call<{ h5_url: string }>('POST', '/v3/pay/transactions/h5', {
      ...order,
      scene_info: { payer_client_ip: request.buyerIp.replace(/^::ffff:/, ''), h5_info: { type: 'Wap' } },
    });
    return { type: 'redirect', url: `${url}&redirect_url=${encodeURIComponent(returnUrl)}`, ...times };
  }

  readNotice(body: Buffer, headers: IncomingHttpHeaders): Notice {
    if (!this.#client.isGenuine(body, (name) => headers[name])) return { state: 'forged' };
    const event: { event_type: string; resource: Sealed } = JSON.parse(body.toString());
    if (event.event_type.startsWith('REFUND.')) return this.#readRefund(this.#client.open(event.resource));
    if (event.event_type !== 'TRANSACTION.SUCCESS') return { state: 'other' };
    const transaction = this.#client.open<Transaction>(event.resource);
    const { merchantId, appId, miniProgramAppId = appId } = this.options;
    const isOurs = transaction.mchid === merchantId && [appId, miniProgramAppId].includes(transaction.appid);
    const paid = isOurs ? paidOf(transaction) : undefined;
    return paid ? { ...paid, paymentId: transaction.out_trade_no, mark: transaction.attach } : { state: 'other' };
  }

  async lookUp({ id }: Payment): Promise<PaymentState> {
    const transaction = await this.#client.call<Transaction>(
      'GET',
      `${BY_OUR_NUMBER}/${id}?mchid=${this.options.merchantId}`,
    );
    // REFUND here is money that someone paid back by hand before we heard of it.
    const isOver = ['CLOSED', 'REFUND', 'REVOKED'].includes(transaction.trade_state);
    return paidOf(transaction) ?? { state: isOver ? 'closed' : 'open' };
  }

  close(payment: Payment, next: NextCall): Promise<PaymentState> {
    const closing = this.#client.call('POST', `${BY_OUR_NUMBER}/${payment.id}/close`, {
      mchid: this.options.merchantId,
    });
    return closeOrLookUp(this, payment, closing, next);
  }

  async refund(refund: Refund, payment: Payment, next: NextCall): Promise<RefundReport[]> {
    const number = numberOf(refund);
    const found = await this.#client.call<WechatRefund>('GET', `${REFUNDS}/${number}`).catch(async (error) => {
      if (!(error instanceof WechatError && error.code === 'RESOURCE_NOT_EXISTS')) throw error;
      await next();
      return this.#client.call<WechatRefund>('POST', REFUNDS, {
        transaction_id: payment.reference,
        out_refund_no: number,
        amount: { refund: refund.amount.amount, total: payment.amount.amount, currency: 'CNY' },
      });
    });
    return [reportOf(found)];
  }

  #readRefund(notice: RefundNotice): Notice {
    const { mchid, out_trade_no: paymentId, transaction_id: reference, refund_status: status, amount } = notice;
    if (mchid !== this.options.merchantId) return { state: 'other' };
    const paid = { state: 'paid', reference, amount: yuan(amount.total), paymentId, mark: undefined } as const;
    return { state: 'refund', reference, paid, report: reportOf({ ...notice, status }) };
  }

  #paramsFor(appId: string, prepayId: string, now: number): JsapiParams {
    const timeStamp = String(Math.floor(now / 1000));
    const nonceStr = randomBytes(16).toString('hex');
    const prepay = `prepay_id=${prepayId}`;
    const paySign = this.#client.sign(appId, timeStamp, nonceStr, prepay);
    return { appId, timeStamp, nonceStr, package: prepay, signType: 'RSA', paySign };
  }
}
