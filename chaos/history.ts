import type { Json } from '../test/support/client.js';

/** From before a request was sent until its reply came, by `performance.now()`. */
export interface Span {
  from: number;
  to: number;
}

export interface SalePlan {
  id: string;
  stock: number;
  limitPerBuyer: number;
  groupId?: string;
  waitlist?: boolean;
  allocation?: 'draw';
  needsCode?: boolean;
  maxUnpaidHolds?: number;
  shipping?: { id: string; name: string; fee: { amount: number; currency: string } }[];
  questions?: object[];
}

/** The presale code of a sale that needs one, and how many buyers it admits. */
export const CODE = { text: 'EARLY-BIRD', uses: 60 };
export const BLOCKED_BUYERS = Array.from({ length: 30 }, (_, i) => `buyer-${i}`);

/** What clients were told during one episode. */
export class History {
  requests = 0;
  /** Requests that got a 503 or no answer. */
  failures = 0;
  sales: SalePlan[] = [];
  /** The faults are over, and no sale needs a code any more. */
  isSettling = false;
  readonly groupLimit = 1;
  readonly yeses: (Span & {
    saleId: string;
    buyerId: string;
    quantity: number;
    key: string | undefined;
    orderId: string;
  })[] = [];
  /** Final refusals of requests with a key. */
  readonly noes: (Span & { key: string; code: string })[] = [];
  readonly cancels: (Span & { orderId: string })[] = [];
  /** The refunds that an order had in the reply to a refund. */
  readonly refunds: (Span & { orderId: string; refundIds: string[] })[] = [];
  /** The last sending of each notice of a refund that was made at the provider. */
  readonly refundNotices: (Span & { tradeId: string })[] = [];
  /** Orders that were paid before their holds ended, at the provider or by the shop's call to `confirm`. */
  readonly paidInTime: { orderId: string; by: 'provider' | 'shop'; at: number }[] = [];
  /** Each fault, until what it hit was back. */
  readonly faults: (Span & { name: string; hits: string })[] = [];
  readonly joins: (Span & { saleId: string; buyerId: string })[] = [];
  readonly passes: (Span & { saleId: string; buyerId: string })[] = [];
  /** Each try of a buyer to save details. One that got no clear answer never ends. */
  readonly detailWrites: (Span & { orderId: string })[] = [];
  readonly erasures: (Span & { buyerId: string })[] = [];
  /** Also those whose erasure got no answer. */
  readonly erasedBuyers = new Set<string>();
  readonly stockChanges: { saleId: string; delta: number }[] = [];
  /** What a poller of the feed saw as it went. */
  readonly polled: Json[] = [];
  /** Answers that no fault excuses. */
  readonly oddities: string[] = [];
  /** From a backup until its restore. What was told then may be undone. */
  undone: (Span & { trades: Set<string> }) | undefined;

  stands({ from, to }: Span): boolean {
    return !this.undone || to < this.undone.from || from > this.undone.to;
  }
}
