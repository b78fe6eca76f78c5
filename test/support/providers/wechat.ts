import assert from 'node:assert/strict';
import { createCipheriv, randomBytes, randomUUID, sign, verify } from 'node:crypto';
import { isIP } from 'node:net';
import type { Json } from '../client.js';
import type { Incoming, Outgoing } from '../web-server.js';
import { type NoticeOptions, newKeys, pem, type Signed, StandIn, type Trade, type TradeRefund } from './stand-in.js';

const APP_ID = 'wx0123456789abcdef';
export const MINI_PROGRAM = 'wxfedcba9876543210';
const MERCHANT_ID = '1900000001';
const SERIAL = '5157F09EFDC096DE15EBE81A47057A7232F1B8E1';
const KEY_ID = 'PUB_KEY_ID_0119000000012027010100000000000001';
const API_KEY = 'api-v3-key-of-the-tests-01234567';
const STATES = { open: 'NOTPAY', paid: 'SUCCESS', closed: 'CLOSED' };
const REFUND_STATES = { done: 'SUCCESS', slow: 'PROCESSING', bounced: 'ABNORMAL', closed: 'CLOSED' };
const SHARE_OF_FAILING_REFUNDS = 6 / 150;
const [merchant, wechat] = [newKeys(), newKeys()];
const FIRST_KEY = { id: KEY_ID, ...wechat };
export const NEXT_KEY = { id: '7132D72A03E93CDDF8C03BBD1F37EEDF3C9A61B2', ...newKeys() };

export class WechatStandIn extends StandIn {
  readonly name = 'wechat';
  limit = 150;
  /** In the last days of a platform certificate, either of two may sign. */
  signsWithNextKey = false;

  get env() {
    return {
      DOORBUSTER_WECHAT_APP_ID: APP_ID,
      DOORBUSTER_WECHAT_MERCHANT_ID: MERCHANT_ID,
      DOORBUSTER_WECHAT_SERIAL: SERIAL,
      DOORBUSTER_WECHAT_PRIVATE_KEY: pem(merchant.privateKey),
      DOORBUSTER_WECHAT_API_KEY: API_KEY,
      DOORBUSTER_WECHAT_PUBLIC_KEY: pem(wechat.publicKey).replaceAll('\n', '\\n'),
      DOORBUSTER_WECHAT_PUBLIC_KEY_ID: KEY_ID,
      DOORBUSTER_WECHAT_URL: this.url,
    };
  }

  visit(url: string): Trade {
    return this.trades.get(new URL(url).searchParams.get('pr') ?? '') as Trade;
  }

  /** WeChat's own sheet, which checks what the page or the mini program hands it. */
  payWithParams({ appId, timeStamp, nonceStr, package: prepay, signType, paySign }: Json): Trade {
    const text = Buffer.from(`${appId}\n${timeStamp}\n${nonceStr}\n${prepay}\n`);
    assert(signType === 'RSA' && verify('sha256', text, merchant.publicKey, Buffer.from(paySign, 'base64')));
    assert(/^\d{10}$/.test(timeStamp) && nonceStr.length <= 32);
    const trade = this.pay(`weixin://sheet?pr=${prepay.replace('prepay_id=wx', '')}`);
    assert.equal(trade.appId, appId);
    return trade;
  }

  notice(trade: Trade, options: NoticeOptions = {}): Signed {
    const content = { ...this.#describe(trade), ...(options.otherMerchant && { mchid: '1900000002' }) };
    return this.#sealed('TRANSACTION.SUCCESS', content, options);
  }

  refundNotice(trade: Trade, id: string): Signed {
    const { status, ...refund } = this.#describeRefund(trade, id);
    return this.#sealed(`REFUND.${status}`, { ...refund, mchid: MERCHANT_ID, refund_status: status });
  }

  #signed(body: string, { sentAt = Date.now(), forged }: NoticeOptions = {}): Signed {
    const { id, privateKey } = this.signsWithNextKey ? NEXT_KEY : FIRST_KEY;
    const [timestamp, nonce] = [String(Math.floor(sentAt / 1000)), randomUUID()];
    const signature = sign('sha256', Buffer.from(`${timestamp}\n${nonce}\n${body}\n`), privateKey).toString('base64');
    const headers = {
      'content-type': 'application/json',
      'wechatpay-timestamp': timestamp,
      'wechatpay-nonce': nonce,
      'wechatpay-serial': id,
      // WeChat Pay itself sends these now and then, to see that they are refused.
      'wechatpay-signature': forged ? `WECHATPAY/SIGNTEST/${signature}` : signature,
    };
    return { body, headers };
  }

  #reply(status: number, body?: object): Outgoing {
    return { status, ...this.#signed(body ? JSON.stringify(body) : '') };
  }

  protected tooFast(): Outgoing {
    return this.#reply(429, { code: 'FREQUENCY_LIMITED', message: '频率超限' });
  }

  #sealed(type: string, content: object, options?: NoticeOptions): Signed {
    const nonce = randomBytes(6).toString('hex');
    const cipher = createCipheriv('aes-256-gcm', API_KEY, nonce).setAAD(Buffer.from('transaction'));
    const text = JSON.stringify(content);
    const ciphertext = Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
    const resource = { algorithm: 'AEAD_AES_256_GCM', ciphertext, nonce, associated_data: 'transaction' };
    // Spaced out, so that a check of the parsed and rewritten body would fail.
    return this.#signed(
      JSON.stringify({ id: randomUUID(), event_type: type, summary: '支付成功', resource }, null, 1),
      options,
    );
  }

  protected handle({ method, path, headers, body }: Incoming): Outgoing {
    assert.match(headers.authorization ?? '', /^WECHATPAY2-SHA256-RSA2048 /);
    const auth = Object.fromEntries(
      Array.from(String(headers.authorization).matchAll(/(\w+)="([^"]*)"/g), (match) => match.slice(1)),
    );
    const text = Buffer.from(`${method}\n${path}\n${auth.timestamp}\n${auth.nonce_str}\n${body}\n`);
    assert(verify('sha256', text, merchant.publicKey, Buffer.from(auth.signature, 'base64')), 'bad signature');
    assert.deepEqual([auth.mchid, auth.serial_no, headers.accept], [MERCHANT_ID, SERIAL, 'application/json']);
    const fields = JSON.parse(body || '{}');
    if (path.startsWith('/v3/refund/domestic/refunds')) return this.#refund(path.split('/')[5], fields);

    const [, kind, id, rest] =
      /^\/v3\/pay\/transactions\/(?:(native|h5|jsapi)|out-trade-no\/(\w+)(.*))$/.exec(path) ?? [];
    if (kind) return this.#create(kind, fields);
    const trade = this.trades.get(id ?? '');
    if (!trade) return this.#reply(404, { code: 'ORDER_NOT_EXIST', message: '订单不存在' });
    if (method === 'GET' && rest === `?mchid=${MERCHANT_ID}`) return this.#reply(200, this.#describe(trade));
    assert.deepEqual([method, rest, fields], ['POST', '/close', { mchid: MERCHANT_ID }]);
    if (trade.state === 'paid') return this.#reply(400, { code: 'ORDERPAID', message: '订单已支付' });
    trade.state = 'closed';
    return this.#reply(204);
  }

  #create(kind: string, order: Json): Outgoing {
    const { out_trade_no: id, attach: mark, description: title, amount } = order;
    assert([APP_ID, MINI_PROGRAM].includes(order.appid));
    assert.deepEqual([order.mchid, amount.currency], [MERCHANT_ID, 'CNY']);
    assert.match(id, /^[\w|*-]{6,32}$/);
    assert.match(order.time_expire, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+08:00$/);
    assert.match(order.notify_url, /^https?:\/\/[^?]+$/);
    assert(Number.isInteger(amount.total) && amount.total > 0 && mark.length <= 128 && Buffer.byteLength(title) <= 127);
    assert(kind !== 'h5' || (isIP(order.scene_info.payer_client_ip) && order.scene_info.h5_info.type));
    assert(kind !== 'jsapi' || order.payer.openid);
    const deadline = Date.parse(order.time_expire);
    this.add({ id, mark, title, amount: amount.total, currency: 'CNY', deadline, appId: order.appid }, '4200');
    const answers: Record<string, object> = {
      native: { code_url: `weixin://wxpay/bizpayurl?pr=${id}` },
      h5: { h5_url: `${this.url}/checkmweb?pr=${id}` },
      jsapi: { prepay_id: `wx${id}` },
    };
    return this.#reply(200, answers[kind]);
  }

  #refund(queried: string | undefined, { transaction_id: reference, out_refund_no: asked, amount }: Json): Outgoing {
    const id = queried ?? asked;
    assert.match(id, /^[\w|*@-]{1,64}$/);
    const known = [...this.trades.values()].find(({ refunds }) => refunds.has(id));
    if (known) return this.#reply(200, this.#describeRefund(known, id));
    if (queried) return this.#reply(404, { code: 'RESOURCE_NOT_EXISTS', message: '退款单不存在' });
    const trade = this.byReference(reference);
    assert.deepEqual([amount.total, amount.currency], [trade.amount, 'CNY']);
    const fault = this.addRefund(trade, id, amount.refund);
    if (!fault) return this.#reply(200, this.#describeRefund(trade, id));
    if (!this.admits('failing refunds', this.limit * SHARE_OF_FAILING_REFUNDS)) return this.tooFast();
    return fault === 'no balance'
      ? this.#reply(403, { code: 'NOT_ENOUGH', message: '余额不足' })
      : this.#reply(400, { code: 'INVALID_REQUEST', message: '退款金额超过订单可退金额' });
  }

  #describeRefund(trade: Trade, id: string) {
    const { amount, state } = trade.refunds.get(id) as TradeRefund;
    return {
      ...{ refund_id: `5030${id}`, out_refund_no: id, transaction_id: trade.reference, out_trade_no: trade.id },
      status: REFUND_STATES[state],
      amount: { refund: amount, total: trade.amount },
    };
  }

  #describe({ id, mark, reference, amount, state, appId }: Trade) {
    const paid = { transaction_id: reference, amount: { total: amount, payer_total: amount - 1, currency: 'CNY' } };
    return {
      appid: appId,
      mchid: MERCHANT_ID,
      out_trade_no: id,
      attach: mark,
      trade_state: STATES[state],
      ...(state === 'paid' && paid),
    };
  }
}
