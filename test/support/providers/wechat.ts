import assert from 'node:assert/strict';
import { createCipheriv, randomBytes, randomUUID, sign, verify } from 'node:crypto';
import { isIP } from 'node:net';
import type { Json } from '../client.js';
import type { Incoming, Outgoing } from '../web-server.js';
import { type NoticeOptions, newKeys, pem, type Signed, StandIn, type Trade } from './stand-in.js';

const APP_ID = 'wx0123456789abcdef';
const MERCHANT_ID = '1900000001';
const SERIAL = '5157F09EFDC096DE15EBE81A47057A7232F1B8E1';
const KEY_ID = 'PUB_KEY_ID_0119000000012027010100000000000001';
const API_KEY = 'api-v3-key-of-the-tests-01234567';
const STATES = { open: 'NOTPAY', paid: 'SUCCESS', closed: 'CLOSED' };
const REFUND_STATES = { done: 'SUCCESS', slow: 'PROCESSING', bounced: 'ABNORMAL' };
const [merchant, wechat] = [newKeys(), newKeys()];

function signed(body: string, { sentAt = Date.now(), forged }: NoticeOptions = {}): Signed {
  const [timestamp, nonce] = [String(Math.floor(sentAt / 1000)), randomUUID()];
  const signature = sign('sha256', Buffer.from(`${timestamp}\n${nonce}\n${body}\n`), wechat.privateKey).toString(
    'base64',
  );
  const headers = {
    'content-type': 'application/json',
    'wechatpay-timestamp': timestamp,
    'wechatpay-nonce': nonce,
    'wechatpay-serial': KEY_ID,
    // WeChat Pay itself sends these now and then, to see that they are refused.
    'wechatpay-signature': forged ? `WECHATPAY/SIGNTEST/${signature}` : signature,
  };
  return { body, headers };
}

const reply = (status: number, body?: object): Outgoing => ({ status, ...signed(body ? JSON.stringify(body) : '') });

export class WechatStandIn extends StandIn {
  readonly name = 'wechat';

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

  notice(trade: Trade, options: NoticeOptions = {}): Signed {
    const nonce = randomBytes(6).toString('hex');
    const cipher = createCipheriv('aes-256-gcm', API_KEY, nonce).setAAD(Buffer.from('transaction'));
    const text = JSON.stringify({ ...this.#describe(trade), ...(options.otherMerchant && { mchid: '1900000002' }) });
    const ciphertext = Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
    const resource = { algorithm: 'AEAD_AES_256_GCM', ciphertext, nonce, associated_data: 'transaction' };
    // Spaced out, so that a check of the parsed and rewritten body would fail.
    return signed(
      JSON.stringify({ id: randomUUID(), event_type: 'TRANSACTION.SUCCESS', summary: '支付成功', resource }, null, 1),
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

    const [, kind, id, rest] = /^\/v3\/pay\/transactions\/(?:(native|h5)|out-trade-no\/(\w+)(.*))$/.exec(path) ?? [];
    if (kind) return this.#create(kind, fields);
    const trade = this.trades.get(id ?? '');
    if (!trade) return reply(404, { code: 'ORDER_NOT_EXIST', message: '订单不存在' });
    if (method === 'GET' && rest === `?mchid=${MERCHANT_ID}`) return reply(200, this.#describe(trade));
    assert.deepEqual([method, rest, fields], ['POST', '/close', { mchid: MERCHANT_ID }]);
    if (trade.state === 'paid') return reply(400, { code: 'ORDERPAID', message: '订单已支付' });
    trade.state = 'closed';
    return reply(204);
  }

  #create(kind: string, order: Json): Outgoing {
    const { out_trade_no: id, attach: mark, description: title, amount } = order;
    assert.deepEqual([order.appid, order.mchid, amount.currency], [APP_ID, MERCHANT_ID, 'CNY']);
    assert.match(id, /^[\w|*-]{6,32}$/);
    assert.match(order.time_expire, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+08:00$/);
    assert.match(order.notify_url, /^https?:\/\/[^?]+$/);
    assert(Number.isInteger(amount.total) && amount.total > 0 && mark.length <= 128 && Buffer.byteLength(title) <= 127);
    assert(kind === 'native' || (isIP(order.scene_info.payer_client_ip) && order.scene_info.h5_info.type));
    this.add(
      { id, mark, title, amount: amount.total, currency: 'CNY', deadline: Date.parse(order.time_expire) },
      '4200',
    );
    return reply(
      200,
      kind === 'native'
        ? { code_url: `weixin://wxpay/bizpayurl?pr=${id}` }
        : { h5_url: `${this.url}/checkmweb?pr=${id}` },
    );
  }

  #refund(queried: string | undefined, { transaction_id: reference, out_refund_no: asked, amount }: Json): Outgoing {
    const id = queried ?? asked;
    const find = () => [...this.trades.values()].flatMap(({ refunds }) => refunds.get(id) ?? [])[0];
    if (!queried && !find()) {
      const trade = this.byReference(reference);
      assert.deepEqual([amount.total, amount.currency], [trade.amount, 'CNY']);
      if (!this.addRefund(trade, id, amount.refund)) return reply(403, { code: 'NOT_ENOUGH', message: '余额不足' });
    }
    const refund = find();
    return refund
      ? reply(200, { status: REFUND_STATES[refund.state] })
      : reply(404, { code: 'RESOURCE_NOT_EXISTS', message: '退款单不存在' });
  }

  #describe({ id, mark, reference, amount, state }: Trade) {
    const paid = { transaction_id: reference, amount: { total: amount, payer_total: amount - 1, currency: 'CNY' } };
    return {
      appid: APP_ID,
      mchid: MERCHANT_ID,
      out_trade_no: id,
      attach: mark,
      trade_state: STATES[state],
      ...(state === 'paid' && paid),
    };
  }
}
