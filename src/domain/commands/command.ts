import type { Code, CodeUse } from '../code.js';
import type { Group } from '../group.js';
import type { Actor, JournalEntry } from '../journal.js';
import type { Place } from '../line.js';
import type { Claim, Order } from '../order.js';
import type { Payment } from '../payment.js';
import type { Refund } from '../refund.js';
import type { Refusal } from '../refusal.js';
import type { Line, Sale } from '../sale.js';

/** What a buyer's orders add up to. */
export interface BuyerCounts {
  /** In held and confirmed orders of the sale. */
  units: number;
  /** The same over all sales of its group. */
  groupUnits: number;
  /** Orders in the sale that failed, expired or were cancelled. */
  voidOrders: number;
  /** Those of them that `isUnpaidHold` counts. */
  unpaidHolds: number;
}

/** What a command can read even if a restore of the database has lost its sale. */
export interface PaymentRows {
  /** The database's clock. */
  readonly now: number;
  /** The number of the sale's next journal entry. Null without a sale. */
  readonly nextSeq: number | null;
  /** An order of this sale, by its id or an alias. */
  order(id: string): Order | undefined;
  payment(id: string): Payment | undefined;
  paymentByReference(provider: string, reference: string): Payment | undefined;
  /** Oldest first, like `refundsOf`. */
  paymentsOf(orderId: string): Payment[];
  refundsOf(orderId: string): Refund[];
  newId(): string;
}

/**
 * The ledger as the commands before this one have left it, seen from one locked sale. A row that has not been read yet
 * looks absent. The decision is then thrown away, and made again once the row is there.
 */
export interface Rows extends PaymentRows {
  /** The batch keeps this object up to date. As a command's result, it is the sale as it was committed. */
  readonly sale: Readonly<Sale>;
  readonly group: Group | undefined;
  /** The order that this claim became, if it has been here before. */
  orderOfClaim(claim: Claim): Order | undefined;
  /** The order that the claim's key has placed. */
  orderOfKey(claim: Claim): Order | undefined;
  buyer(buyerId: string): BuyerCounts;
  /** Latest first. */
  placesOf(buyerId: string): Place[];
  firstWaiting(): Place | undefined;
  /** The lowest ticket that has not yet been given its place by the draw. */
  firstUndealt(): number | undefined;
  /** The change of stock that was made with this key. */
  stockChange(key: string): number | undefined;
  hasGroup(id: string): boolean;
  isBlocked(buyerId: string): boolean;
  code(code: string): Code | undefined;
  codeUse(buyerId: string): CodeUse | undefined;
}

/** The rows to read together with the lock. Any other costs the batch one more round trip. */
export interface Needs {
  order(id: string): void;
  buyer(buyerId: string): void;
  paymentsOf(orderId: string): void;
  payment(id: string): void;
  paymentByReference(provider: string, reference: string): void;
  refundsOf(orderId: string): void;
  placesOf(buyerId: string): void;
  isBlocked(buyerId: string): void;
}

export type Change =
  /** `key` is the digest of the Idempotency-Key that the order uses up. */
  | { kind: 'newOrder'; order: Order; key: string | null }
  | { kind: 'order'; order: Order }
  | { kind: 'alias'; id: string; orderId: string }
  /** New or changed, like `refund` and `place`. */
  | { kind: 'payment'; payment: Payment }
  | { kind: 'refund'; refund: Refund }
  | { kind: 'place'; place: Place }
  | { kind: 'line'; line: Line }
  /** The places of the tickets from `firstTicket` on. Entries that have left are deleted. */
  | { kind: 'deal'; firstTicket: number; places: number[] }
  | { kind: 'stockChange'; key: string; delta: number }
  | { kind: 'code'; code: Code }
  | { kind: 'codeUse'; use: CodeUse }
  /** The only way in which a sale's counts and terms change. */
  | { kind: 'entry'; entry: JournalEntry };

export interface Decision<Result> {
  result: Result;
  changes: Change[];
}

/** One write to one sale. Deciding it changes nothing, so a refusal leaves nothing behind. */
export interface Command<Result> {
  readonly saleId: string;
  readonly actor: Actor;
  /** The name of the admin's key, unless that was the admin token. */
  readonly keyName?: string | null;
  needs?(needs: Needs): void;
  decide(rows: Rows): Decision<Result> | Refusal;
  /** In place of `decide`, if there is no such sale. It can change payments and refunds only. Without it the answer is `not_found`. */
  decideWithoutSale?(rows: PaymentRows): Decision<Result> | Refusal;
}

/** The command, as the doing of this key. */
export const madeWith = <Result>(keyName: string | null, command: Command<Result>): Command<Result> =>
  Object.assign(command, { keyName });

export const unchanged = <Result>(result: Result): Decision<Result> => ({ result, changes: [] });

export const append = (entry: JournalEntry): Change => ({ kind: 'entry', entry });
