import type { Kysely } from 'kysely';
import type { Actor } from '../domain/journal.js';
import type { KeyRole } from '../domain/key.js';
import type { Place } from '../domain/line.js';
import type { Order, OrderStatus } from '../domain/order.js';
import type { Dispute, Payment } from '../domain/payment.js';
import type { Refund } from '../domain/refund.js';

export type SaleRow = {
  id: string;
  uid: string;
  shards: number;
  stock: number;
  held: number;
  sold: number;
  seq: number;
  tag: string;
  order_count: number;
  created_at: number;
  changed_at: number;
  terms: string;
  line: string;
  group_id: string | null;
  /** When it joined that group. Earlier orders were not held to the group's limit. */
  grouped_at: number;
  is_test: 1 | null;
  deleted_at: number | null;
  /** The id that a deleted sale had, before a new sale took it. */
  former_id: string | null;
  /** Its last entry under that id. */
  former_seq: number | null;
};

export type OrderRow = {
  sale_id: string;
  /** Counts the sale's orders, in commit order. */
  number: number;
  id: string;
  buyer_id: string;
  request_key: string | null;
  quantity: number;
  unit_amount: number;
  currency: string;
  sku: string | null;
  title: string;
  status: OrderStatus;
  reason: Order['reason'];
  created_at: number;
  expires_at: number | null;
  confirmed_at: number | null;
  details: string | null;
  /** Null is 0. */
  detail_changes: number | null;
  refunded_quantity: number | null;
  has_refunds: 1 | null;
  turn: string | null;
  waiting_since: number | null;
  /** JSON with the shop's fields, the charges and the shipping. Null while they are as in a new order. */
  extras: string | null;
};

/** One row for each commit, so that a batch of orders costs the journal one insert. */
export type JournalRow = {
  sale_id: string;
  seq: number;
  tag: string;
  after_seq: number;
  after_tag: string;
  at: number;
  actor: Actor;
  key_name: string | null;
  stock: number;
  held: number;
  sold: number;
  /** How many of the entries placed an order. */
  placed: number;
  /** The feed position of the last entry, or 0 until it has been given one. */
  place: number;
  entries: string;
};

export type PlaceRow = {
  sale_id: string;
  /** The key. It never changes, or InnoDB would move the row and each of its index entries in a draw. */
  first_place: number;
  place: number;
  ticket: number | null;
  buyer_id: string;
  quantity: number;
  status: Place['status'];
  order_id: string | null;
  joined_at: number;
  request_key: string | null;
};

export type PaymentRow = {
  id: string;
  order_id: string;
  sale_id: string;
  provider: string;
  reference: string;
  amount: number;
  currency: string;
  status: Payment['status'];
  reason: Payment['reason'];
  created_at: number;
  managed: number;
  checkout: string | null;
  /** When the money came, or else `created_at`. Release 0.1.0 leaves it null. */
  dated_at: number | null;
  refund_due_at: number | null;
  shared_by: string | null;
  dispute_id: string | null;
  dispute_status: Dispute['status'] | null;
  check_at: number | null;
  silent_ms: number | null;
  error: string | null;
};

export type RefundRow = {
  id: string;
  order_id: string;
  sale_id: string;
  payment_id: string | null;
  provider: string | null;
  amount: number;
  currency: string;
  quantity: number;
  status: Refund['status'];
  reason: Refund['reason'];
  source: Refund['source'];
  managed: number;
  reference: string | null;
  attempt: number;
  request_key: string | null;
  seq: number | null;
  created_at: number;
  done_at: number | null;
  check_at: number | null;
  failing_since: number | null;
  stuck_at: number | null;
  error: string | null;
};

/** A place in a provider's queue. It counts only while its order names it as its turn. */
export type TurnRow = { id: string; order_id: string; provider: string; check_at: number };

/** A buyer who is no longer blocked keeps the row, with a later `seq`, so that every instance hears of that. */
export type BlockedRow = {
  buyer_id: string;
  seq: number;
  blocked_at: number | null;
  note: string | null;
  key_name: string | null;
};

export type CodeRow = { sale_id: string; code: string; typed: string; uses: number; used: number };
export type CodeUseRow = { sale_id: string; buyer_id: string; code: string | null; forgiven_at: number };

/** `id` is an order's, with no `buyer_id`, or else a digest of `buyer_id`. `details` is a `Contact` as JSON. */
export type ContactRow = { sale_id: string; id: string; buyer_id: string | null; details: string };

/** A mail that is still to be sent. Its id is its event's. Where it goes is looked up when it is sent. */
export type MailRow = {
  id: string;
  kind: 'served' | 'confirmed' | 'refunded';
  order_id: string;
  refund_id: string | null;
  created_at: number;
  check_at: number;
};

/** The prefix lets Doorbuster share a database with a shop that has `orders` of its own. */
export interface Tables {
  doorbuster_migrations: { name: string };
  /** One row: a random id, which tells this ledger from any other, and the last position in the feed. */
  doorbuster_identity: { id: string; events: number };
  doorbuster_destinations: { id: string; version: number; state: string };
  doorbuster_sales: SaleRow;
  doorbuster_groups: { id: string; title: string; limit_per_buyer: number; limited_at: number };
  doorbuster_line: PlaceRow;
  doorbuster_orders: OrderRow;
  doorbuster_order_aliases: { id: string; order_id: string };
  doorbuster_journal: JournalRow;
  doorbuster_refusals: { sale_id: string; code: string; total: number };
  doorbuster_payments: PaymentRow;
  doorbuster_refunds: RefundRow;
  doorbuster_turns: TurnRow;
  /** `made` is a JSON list of ids. */
  doorbuster_requests: { request_key: string; made: string };
  /** Orders that have had this reference, or a share of its payment. An index on the orders would cost every purchase. */
  doorbuster_references: { id: string; reference: string; order_id: string };
  doorbuster_keys: { id: string; name: string; role: KeyRole; digest: string; created_at: number };
  /** One row: the last change to the blocked buyers, and how many they are. */
  doorbuster_blocklist: { id: number; seq: number; tag: string; size: number };
  doorbuster_blocked: BlockedRow;
  doorbuster_codes: CodeRow;
  doorbuster_code_uses: CodeUseRow;
  /** `value` is JSON. */
  doorbuster_settings: { name: string; value: string };
  /** `bytes` is in base64. */
  doorbuster_pictures: { id: string; size: number; stored_at: number; bytes: string };
  doorbuster_sign_ins: { id: string; state: string; kept_until: number };
  doorbuster_contacts: ContactRow;
  doorbuster_mails: MailRow;
  doorbuster_stock_changes: { sale_id: string; request_key: string; delta: number };
}

export type Db = Kysely<Tables>;
