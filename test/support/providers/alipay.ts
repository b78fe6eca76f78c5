import assert from 'node:assert/strict';
import { randomUUID, sign, verify } from 'node:crypto';
import type { Incoming, Outgoing } from '../web-server.js';
import { issueCertificates } from './alipay-certificates.js';
import { type NoticeOptions, newKeys, type Signed, StandIn, type Trade } from './stand-in.js';

const APP_ID = '2021000000000001';
const PRODUCTS: Record<string, string> = {
  'alipay.trade.page.pay': 'FAST_INSTANT_TRADE_PAY',
  'alipay.trade.wap.pay': 'QUICK_WAP_WAY',
};
const STATUSES = { open: 'WAIT_BUYER_PAY', paid: 'TRADE_SUCCESS', closed: 'TRADE_CLOSED' };
const [merchant, alipay] = [newKeys(), newKeys()];

const joined = (fields: Record<string, string>) =>
  Buffer.from(
    Object.keys(fields)
      .sort()
      .map((name) => `${name}=${fields[name]}`)
      .join('&'),
  );
const readTime = (text: string) => Date.parse(`${text.replace(' ', 'T')}+08:00`);
const yuan = (fen: number) => (fen / 100).toFixed(2);

function fenOf(text: string): number {
  assert.match(text, /^\d+\.\d\d$/);
  return Number(text.replace('.', ''));
}

export class AlipayStandIn extends StandIn {
  readonly name = 'alipay';
  /** Alipay publishes none. */
  limit = 100;
  /** In certificate mode, what every request has to name. */
  #serials: { app: string; root: string } | undefined;

  /** Bare base64, as Alipay's key tool and console give them. */
  get env() {
    return {
      DOORBUSTER_ALIPAY_APP_ID: APP_ID,
      DOORBUSTER_ALIPAY_PRIVATE_KEY: merchant.privateKey.export({ type: 'pkcs1', format: 'der' }).toString('base64'),
      DOORBUSTER_ALIPAY_PUBLIC_KEY: alipay.publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
      DOORBUSTER_ALIPAY_URL: this.url,
    };
  }

  /** From now on the app is in certificate mode. Gives its variables. */
  useCertificates() {
    const { serials, ...pems } = issueCertificates(merchant.privateKey, alipay.privateKey);
    this.#serials = serials;
    return {
      ...this.env,
      DOORBUSTER_ALIPAY_PUBLIC_KEY: undefined,
      DOORBUSTER_ALIPAY_APP_CERT: pems.app,
      DOORBUSTER_ALIPAY_PUBLIC_CERT: pems.alipay,
      DOORBUSTER_ALIPAY_ROOT_CERT: pems.root,
    };
  }

  /** Only now does the trade come to exist. */
  visit(url: string): Trade {
    const { sign: signature = '', ...fields } = Object.fromEntries(new URL(url).searchParams);
    assert(url.startsWith(`${this.url}/gateway.do?`));
    assert(verify('sha256', joined(fields), merchant.publicKey, Buffer.from(signature, 'base64')), 'bad signature');
    assert.deepEqual([fields.app_id, fields.sign_type, fields.charset], [APP_ID, 'RSA2', 'utf-8']);
    assert.deepEqual([fields.app_cert_sn, fields.alipay_root_cert_sn], [this.#serials?.app, this.#serials?.root]);
    const signedAt = readTime(fields.timestamp ?? '');
    assert(Math.abs(signedAt - Date.now()) < 600_000, 'timestamp is not Beijing time');
    const order = JSON.parse(fields.biz_content ?? '');
    assert.equal(order.product_code, PRODUCTS[fields.method ?? '']);
    assert.match(order.out_trade_no, /^\w{1,64}$/);
    assert.match(order.subject, /^[^/=&]{1,256}$/);
    const deadline = readTime(order.time_expire);
    assert(deadline - signedAt >= 60_000 && deadline - signedAt <= 15 * 86_400_000, 'time_expire is out of range');
    const { out_trade_no: id, passback_params: mark, subject: title } = order;
    return (
      this.trades.get(id) ??
      this.add({ id, mark, title, deadline, amount: fenOf(order.total_amount), currency: 'CNY' }, '2027')
    );
  }

  /** `refund_fee` is the sum of them all. */
  refundNotice(trade: Trade, id: string): Signed {
    const refunded = this.refunded(trade, 'done');
    const state = refunded === trade.amount ? 'closed' : trade.state;
    return this.notice({ ...trade, state }, {}, { out_biz_no: id, refund_fee: yuan(refunded) });
  }

  notice(trade: Trade, { sentAt = Date.now(), forged, otherMerchant }: NoticeOptions = {}, more = {}): Signed {
    const fields = {
      notify_time: new Date(sentAt).toLocaleString('sv', { timeZone: 'Asia/Shanghai' }),
      notify_type: 'trade_status_sync',
      notify_id: randomUUID(),
      app_id: otherMerchant ? '2021000000000002' : APP_ID,
      seller_id: '2088000000000001',
      charset: 'utf-8',
      version: '1.0',
      subject: trade.title,
      fund_bill_list: `[{"amount":"${yuan(trade.amount)}","fundChannel":"ALIPAYACCOUNT"}]`,
      ...this.#describe(trade),
      ...more,
      ...(trade.mark && { passback_params: trade.mark }),
    };
    const signature = sign('sha256', joined(fields), (forged ? merchant : alipay).privateKey).toString('base64');
    return {
      body: String(new URLSearchParams({ ...fields, sign_type: 'RSA2', sign: signature })),
      headers: { 'content-type': 'application/x-www-form-urlencoded; charset=utf-8' },
    };
  }

  protected handle({ method, path, headers, body }: Incoming): Outgoing {
    const [, authority = '', signature = ''] =
      /^ALIPAY-SHA256withRSA (.+),sign=(.+)$/.exec(headers.authorization ?? '') ?? [];
    const text = Buffer.from(`${authority}\n${method}\n${path}\n${body}\n`);
    assert(verify('sha256', text, merchant.publicKey, Buffer.from(signature, 'base64')), 'bad signature');
    assert(authority.startsWith(`app_id=${APP_ID},`));
    assert.deepEqual(
      [/app_cert_sn=(\w+)/.exec(authority)?.[1], headers['alipay-root-cert-sn']],
      [this.#serials?.app, this.#serials?.root],
    );
    return this.#reply(this.#act(path.replace('/v3/alipay/trade/', ''), JSON.parse(body)));
  }

  protected tooFast(): Outgoing {
    return this.#reply('app-call-limited');
  }

  #reply(result: object | string): Outgoing {
    const reply = JSON.stringify(typeof result === 'string' ? { code: result, message: '业务失败' } : result);
    const [timestamp, nonce] = [String(Date.now()), randomUUID()];
    const signed = sign('sha256', Buffer.from(`${timestamp}\n${nonce}\n${reply}\n`), alipay.privateKey).toString(
      'base64',
    );
    return {
      status: typeof result === 'string' ? 400 : 200,
      headers: {
        'content-type': 'application/json',
        'alipay-timestamp': timestamp,
        'alipay-nonce': nonce,
        'alipay-signature': signed,
      },
      body: reply,
    };
  }

  /** A string is the code of an error. */
  #act(action: string, fields: Record<string, string>): object | string {
    const { out_trade_no: id = '', trade_no: reference, out_request_no: refundId = '' } = fields;
    const trade = reference ? this.byReference(reference) : this.trades.get(id);
    if (!trade) return 'ACQ.TRADE_NOT_EXIST';
    switch (action) {
      case 'query':
        return this.#describe(trade);
      case 'close':
        if (trade.state !== 'open') return 'ACQ.TRADE_STATUS_ERROR';
        trade.state = 'closed';
        return { out_trade_no: id };
      case 'refund': {
        if (trade.refunds.has(refundId)) return { fund_change: 'N' };
        const fault = this.addRefund(trade, refundId, fenOf(fields.refund_amount ?? ''));
        if (fault) return fault === 'no balance' ? 'ACQ.SELLER_BALANCE_NOT_ENOUGH' : 'ACQ.REFUND_AMT_NOT_EQUAL_TOTAL';
        return { fund_change: this.refunds === 'done' ? 'Y' : 'N' };
      }
      case 'fastpay/refund/query': {
        const refund = trade.refunds.get(refundId);
        return refund?.state === 'done' ? { refund_status: 'REFUND_SUCCESS', refund_amount: yuan(refund.amount) } : {};
      }
      default:
        throw new Error('no such call');
    }
  }

  #describe({ id, reference, amount, state }: Trade) {
    return { out_trade_no: id, trade_no: reference, total_amount: yuan(amount), trade_status: STATUSES[state] };
  }
}
