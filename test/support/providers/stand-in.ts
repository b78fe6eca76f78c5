import { generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Incoming, type Outgoing, startWebServer, type WebServer } from '../web-server.js';

export const PUBLIC_URL = 'https://sale.shop.example';

/** One payment as the provider knows it, in the provider's own units. */
export interface Trade {
  /** The merchant's number for it. */
  id: string;
  mark: string | undefined;
  amount: number;
  currency: string;
  title: string;
  deadline: number;
  state: 'open' | 'paid' | 'closed';
  reference: string;
  /** By the number under which each was asked for. */
  refunds: Map<string, TradeRefund>;
  email?: string | undefined;
  appId?: string;
}

export interface TradeRefund {
  amount: number;
  /** `closed` is WeChat Pay's alone. */
  state: 'done' | 'slow' | 'bounced' | 'closed';
}

export interface Call {
  at: number;
  endpoint: string;
  isRefused: boolean;
}

export interface Signed {
  body: string;
  headers: Record<string, string>;
}

export interface NoticeOptions {
  sentAt?: number;
  forged?: boolean;
  otherMerchant?: boolean;
  isOneLine?: boolean;
}

export const newKeys = () => generateKeyPairSync('rsa', { modulusLength: 2048 });
export const pem = (key: KeyObject) =>
  String(key.export({ type: key.type === 'private' ? 'pkcs8' : 'spki', format: 'pem' }));

/** Plays a provider from its published protocol. It shares no code with the product. */
export abstract class StandIn {
  abstract readonly name: 'alipay' | 'wechat' | 'stripe';
  readonly trades = new Map<string, Trade>();
  /** Requests that the real provider would have refused as malformed or wrongly signed. */
  readonly complaints: string[] = [];
  /** `deaf` does the work and loses the reply. */
  health: 'up' | 'down' | 'deaf' = 'up';
  refunds: 'done' | 'slow' | 'refused' = 'done';
  /** Calls a second on one endpoint. */
  abstract limit: number;
  latencyMs = 0;
  readonly calls: Call[] = [];
  readonly #taken = new Map<string, number[]>();
  #server: WebServer | undefined;

  get url(): string {
    return this.#server?.url ?? '';
  }

  /** The variables that point Doorbuster at it. */
  abstract get env(): Record<string, string>;
  /** The buyer follows the link or scans the code. */
  abstract visit(url: string): Trade;
  abstract notice(trade: Trade, options?: NoticeOptions): Signed;
  abstract refundNotice(trade: Trade, id: string): Signed;
  protected abstract handle(request: Incoming): Outgoing;
  protected abstract tooFast(): Outgoing;

  async start(): Promise<this> {
    this.#server = await startWebServer(async (request) => {
      if (this.health === 'down') return undefined;
      try {
        const endpoint = `${request.method} ${request.path.replace(/\?.*/, '').replace(/\w{26,}/g, ':id')}`;
        const isRefused = !this.admits(endpoint, this.limit);
        this.calls.push({ at: Date.now(), endpoint, isRefused });
        const reply = isRefused ? this.tooFast() : this.handle(request);
        if (this.latencyMs > 0) await sleep(this.latencyMs);
        return this.health === 'deaf' ? undefined : reply;
      } catch (error) {
        this.complaints.push(`${request.path}: ${(error as Error).message}`);
        return {
          status: 400,
          headers: { 'content-type': 'application/json' },
          body: '{"code":"BAD","error":{"message":"bad"}}',
        };
      }
    });
    return this;
  }

  async stop(): Promise<void> {
    await this.#server?.close();
  }

  /** The trade is `paid` afterwards, unless it had been closed. */
  pay(url: string): Trade {
    const trade = this.visit(url);
    if (trade.state === 'open') trade.state = 'paid';
    return trade;
  }

  /** Someone pays money back in the provider's own console. Gives the refund's number. */
  refundOutside(trade: Trade, amount: number): string {
    const id = `outside${randomUUID().replaceAll('-', '')}`;
    if (amount > this.refundable(trade)) throw new Error('refunds exceed the payment');
    trade.refunds.set(id, { amount, state: 'done' });
    return id;
  }

  refundable(trade: Trade): number {
    return trade.amount - this.refunded(trade, 'done', 'slow');
  }

  /** Money that was taken and not paid back. */
  kept(trades: Iterable<Trade> = this.trades.values()): number {
    return [...trades].reduce(
      (sum, trade) => sum + (trade.state === 'paid' ? trade.amount - this.refunded(trade, 'done') : 0),
      0,
    );
  }

  finishRefunds(): void {
    this.refunds = 'done';
    for (const { refunds } of this.trades.values()) {
      for (const refund of refunds.values()) if (refund.state === 'slow') refund.state = 'done';
    }
  }

  /** Counts one more of a kind, unless the last second has had its limit. */
  protected admits(kind: string, limit: number): boolean {
    const now = performance.now();
    const recent = (this.#taken.get(kind) ?? []).filter((at) => at > now - 1000);
    this.#taken.set(kind, recent);
    return recent.length < limit && recent.push(now) > 0;
  }

  protected refunded(trade: Trade, ...states: string[]): number {
    return [...trade.refunds.values()].reduce(
      (sum, { amount, state }) => sum + (states.includes(state) ? amount : 0),
      0,
    );
  }

  protected add(fields: Omit<Trade, 'state' | 'refunds' | 'reference'>, prefix: string): Trade {
    const trade: Trade = {
      ...fields,
      state: 'open',
      reference: prefix + (this.trades.size + 1) + fields.id,
      refunds: new Map(),
    };
    this.trades.set(trade.id, trade);
    return trade;
  }

  protected byReference(reference: string | null): Trade {
    const trade = [...this.trades.values()].find((other) => other.reference === reference && other.state === 'paid');
    if (!trade) throw new Error(`no paid trade ${reference}`);
    return trade;
  }

  /** Why it is not made, if it is not. Too much can be asked for in good faith, after a refund in the console. */
  protected addRefund(trade: Trade, id: string, amount: number): 'no balance' | 'too much' | undefined {
    if (!(Number.isInteger(amount) && amount > 0)) throw new Error('a refund needs an amount');
    if (this.refunds === 'refused') return 'no balance';
    if (amount > this.refundable(trade)) return 'too much';
    trade.refunds.set(id, { amount, state: this.refunds });
    return undefined;
  }
}
