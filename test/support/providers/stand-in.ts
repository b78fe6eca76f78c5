import { generateKeyPairSync, type KeyObject } from 'node:crypto';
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
  refunds: Map<string, { amount: number; state: 'done' | 'slow' | 'bounced' }>;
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
  #server: WebServer | undefined;

  get url(): string {
    return this.#server?.url ?? '';
  }

  /** The variables that point Doorbuster at it. */
  abstract get env(): Record<string, string>;
  /** The buyer follows the link or scans the code. */
  abstract visit(url: string): Trade;
  abstract notice(trade: Trade, options?: NoticeOptions): Signed;
  protected abstract handle(request: Incoming): Outgoing;

  async start(): Promise<this> {
    this.#server = await startWebServer((request) => {
      if (this.health === 'down') return undefined;
      try {
        const reply = this.handle(request);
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

  /** False if the merchant's balance is short. */
  protected addRefund(trade: Trade, id: string, amount: number): boolean {
    if (this.refunds === 'refused') return false;
    if (amount + this.refunded(trade, 'done', 'slow') > trade.amount) throw new Error('refunds exceed the payment');
    trade.refunds.set(id, { amount, state: this.refunds });
    return true;
  }
}
