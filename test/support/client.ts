import { createHmac, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { checkReply } from './contract.js';

export const ADMIN_TOKEN = 'admin-token-of-the-tests';
export const JWT_SECRET = 'jwt-secret-of-the-tests-0123456789abcdef';
export const CNY = (amount: number) => ({ amount, currency: 'CNY' });

// biome-ignore lint/suspicious/noExplicitAny: replies are checked by what the tests expect of them
export type Json = any;

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Json;
}

export const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

/** Signs by hand, so that the product's verifier is checked against something other than its own signer. */
export function signToken(payload: object | string | Buffer, secret = JWT_SECRET, alg = 'HS256'): string {
  const bytes = typeof payload === 'string' || Buffer.isBuffer(payload) ? payload : JSON.stringify(payload);
  const text = [JSON.stringify({ alg, typ: 'JWT' }), bytes]
    .map((part) => Buffer.from(part).toString('base64url'))
    .join('.');
  return `${text}.${alg === 'none' ? '' : createHmac('sha256', secret).update(text).digest('base64url')}`;
}

export const tokenOf = (buyerId: string) => signToken({ sub: buyerId, exp: inAnHour() });

/** Lets go of idle connections soon, since a server that is stopping waits for them. */
const dispatcher = new Agent({ keepAliveTimeout: 100, keepAliveMaxTimeout: 100 });

/** A user of the HTTP API. Every reply that it gets is held against the contract. */
export class Client {
  /** False for a server of another release. */
  checksReplies = true;

  constructor(readonly url: string) {}

  /** An object is sent as JSON. Text and bytes are sent as they are. */
  async send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Reply> {
    const raw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const response = await request(this.url + path, {
      method,
      dispatcher,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.body.text();
    const isJson = String(response.headers['content-type']).includes('json') && text !== '';
    const reply = { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    if (this.checksReplies) checkReply(method, path, reply);
    return reply;
  }

  get(path: string, headers?: Record<string, string>): Promise<Reply> {
    return this.send('GET', path, undefined, headers);
  }

  /** `path` follows /v1/admin. */
  admin(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply> {
    return this.send(method, `/v1/admin${path}`, body, { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers });
  }

  as(buyerId: string, method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply> {
    return this.send(method, path, body, { authorization: `Bearer ${tokenOf(buyerId)}`, ...headers });
  }

  /** Returns the sale's id. */
  async createSale(fields: object = {}): Promise<string> {
    const sale = {
      id: `sale-${randomBytes(5).toString('hex')}`,
      title: 'Air Runner',
      stock: 10,
      price: CNY(9900),
      ...fields,
    };
    const { status, body } = await this.admin('POST', '/sales', sale);
    if (status !== 201) throw new Error(`Could not create a sale: ${JSON.stringify(body)}`);
    return body.id;
  }

  /** Waits long enough that a slow machine still gives a 201. */
  buy(
    saleId: string,
    buyerId: string,
    options: { quantity?: unknown; key?: string; prefer?: string } = {},
  ): Promise<Reply> {
    const { quantity, key, prefer = 'wait=20' } = options;
    const headers = { prefer, ...(key !== undefined && { 'idempotency-key': key }) };
    return this.as(
      buyerId,
      'POST',
      `/v1/sales/${saleId}/orders`,
      quantity === undefined ? undefined : { quantity },
      headers,
    );
  }

  /** Buys, and returns the order. */
  async win(saleId: string, buyerId: string, options?: Parameters<Client['buy']>[2]): Promise<Json> {
    const { status, body } = await this.buy(saleId, buyerId, options);
    if (status !== 201) throw new Error(`${buyerId} did not win: ${JSON.stringify(body)}`);
    return body;
  }

  /** The buyer asks for a way to pay, and again for as long as they are in the queue. */
  async checkout(order: Json, wish: object = {}, headers?: Record<string, string>): Promise<Reply> {
    for (;;) {
      const reply = await this.askToPay(order, wish, headers);
      if (reply.body?.reason !== 'waiting_to_pay') return reply;
      await sleep(Number(reply.headers['retry-after']) * 1000);
    }
  }

  askToPay({ id, saleId, buyerId }: Json, wish: object = {}, headers?: Record<string, string>): Promise<Reply> {
    return this.as(buyerId, 'POST', `/v1/sales/${saleId}/orders/${id}/payment`, wish, headers);
  }

  cancel({ id, saleId, buyerId }: Json): Promise<Reply> {
    return this.as(buyerId, 'POST', `/v1/sales/${saleId}/orders/${id}/cancel`);
  }

  refund({ id }: Json, wish: object = {}, key?: string): Promise<Reply> {
    return this.admin('POST', `/orders/${id}/refund`, wish, key === undefined ? {} : { 'idempotency-key': key });
  }

  line(method: string, saleId: string, buyerId: string, body?: object): Promise<Reply> {
    return this.as(buyerId, method, `/v1/sales/${saleId}/line`, body);
  }

  notify(provider: string, { body, headers }: { body: string; headers: Record<string, string> }): Promise<Reply> {
    return this.send('POST', `/v1/payments/${provider}/notify`, body, headers);
  }

  async sale(saleId: string): Promise<Json> {
    return (await this.admin('GET', `/sales/${saleId}`)).body;
  }

  async order(orderId: string): Promise<Json> {
    return (await this.admin('GET', `/orders/${orderId}`)).body;
  }

  async audit(saleId: string): Promise<Json> {
    return (await this.admin('GET', `/sales/${saleId}/audit`)).body;
  }

  /** Every item of an admin list. */
  async all(path: string, limit = 1000): Promise<Json[]> {
    const items: Json[] = [];
    for (let after = ''; ; ) {
      const { body } = await this.admin('GET', `${path}${path.includes('?') ? '&' : '?'}limit=${limit}${after}`);
      items.push(...body.items);
      if (body.next === null) return items;
      after = `&after=${body.next}`;
    }
  }

  async metric(name: string): Promise<number> {
    const { body } = await this.get('/metrics', { authorization: `Bearer ${ADMIN_TOKEN}` });
    const line = String(body)
      .split('\n')
      .find((text) => text.startsWith(`${name} `));
    return Number(line?.slice(name.length) ?? 0);
  }
}

export const SOUND = { ok: true, problems: [] };

/** "201", or "409 sold_out". */
export const verdict = ({ status, body }: Reply) => (body?.code ? `${status} ${body.code}` : String(status));

export function tally(replies: Reply[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const reply of replies) counts[verdict(reply)] = (counts[verdict(reply)] ?? 0) + 1;
  return counts;
}

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, i) => make(i));
