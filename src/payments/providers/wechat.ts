import type { IncomingHttpHeaders } from 'node:http';
import type { Checkout, Payment } from '../../domain/payment.js';
import {
  type CheckoutRequest,
  clamp,
  closeOrLookUp,
  type Notice,
  type Paid,
  type PaymentState,
  type Provider,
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

interface Refund {
  status: 'SUCCESS' | 'PROCESSING' | 'CLOSED' | 'ABNORMAL';
}

const LONGEST_MS = 7 * 24 * 60 * MINUTE_MS;
/** A QR code lasts 2 hours and an H5 link 5 minutes, whatever the deadline. */
const OPENS_FOR_MS = { desktop: 110 * MINUTE_MS, mobile: 4 * MINUTE_MS };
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

/** WeChat Pay: Native, a QR code, on a desktop, and H5, a link that opens the app, on a phone. */
export class Wechat implements Provider {
  readonly name = 'wechat';
  readonly replies = {
    stored: { status: 204, type: 'application/json', body: '' },
    refused: failure(401, 'The signature is wrong or stale'),
    failed: failure(503, 'The notice could not be stored'),
  };
  readonly objectTo = objectToAllButYuan;
  readonly #client: WechatClient;

  constructor(private readonly options: WechatOptions) {
    this.#client = new WechatClient(options);
  }

  async start(request: CheckoutRequest): Promise<Checkout> {
    const { now, device, returnUrl } = request;
    const payableUntil = clamp(request.payBy, now + SHORTEST_MS, now + LONGEST_MS);
    const times = { payableUntil, opensUntil: Math.min(payableUntil, now + OPENS_FOR_MS[device]) };
    const order = {
      appid: this.options.appId,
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
    const { h5_url: url } = await this.#client.call<{ h5_url: string }>('POST', '/v3/pay/transactions/h5', {
      ...order,
      scene_info: { payer_client_ip: request.buyerIp.replace(/^::ffff:/, ''), h5_info: { type: 'Wap' } },
    });
    return { type: 'redirect', url: `${url}&redirect_url=${encodeURIComponent(returnUrl)}`, ...times };
  }

  readNotice(body: Buffer, headers: IncomingHttpHeaders): Notice {
    if (!this.#client.isGenuine(body, (name) => headers[name])) return { state: 'forged' };
    const event: { event_type: string; resource: Sealed } = JSON.parse(body.toString());
    if (event.event_type !== 'TRANSACTION.SUCCESS') return { state: 'other' };
    const transaction = this.#client.open<Transaction>(event.resource);
    const isOurs = transaction.mchid === this.options.merchantId && transaction.appid === this.options.appId;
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

  close(payment: Payment): Promise<PaymentState> {
    const closing = this.#client.call('POST', `${BY_OUR_NUMBER}/${payment.id}/close`, {
      mchid: this.options.merchantId,
    });
    return closeOrLookUp(closing, () => this.lookUp(payment));
  }

  async refund({ id, reference, amount: { amount } }: Payment): Promise<boolean> {
    const { status } = await this.#client.call<Refund>('GET', `${REFUNDS}/${id}`).catch((error) => {
      if (!(error instanceof WechatError && error.code === 'RESOURCE_NOT_EXISTS')) throw error;
      return this.#client.call<Refund>('POST', REFUNDS, {
        transaction_id: reference,
        out_refund_no: id,
        amount: { refund: amount, total: amount, currency: 'CNY' },
      });
    });
    if (status === 'SUCCESS' || status === 'PROCESSING') return status === 'SUCCESS';
    throw new Error(`WeChat Pay reports the refund as ${status}. Settle it in the merchant platform`);
  }
}
