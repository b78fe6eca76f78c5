import type { Money } from './money.js';
import type { RefundReason } from './payment.js';
import { DAY_MS } from './time.js';

/** `failed`: the provider has given up on it. The money is still owed. */
export const REFUND_STATUSES = ['due', 'done', 'failed'] as const;
export type RefundStatus = (typeof REFUND_STATUSES)[number];

export const REFUND_SOURCES = ['doorbuster', 'provider'] as const;

/** WeChat Pay's limit for one payment. */
export const MAX_REFUNDS_AN_ORDER = 50;

const STUCK_FAILING_MS = 5 * 60_000;
/** Three working days to a bank card can span the Spring Festival. */
const STUCK_AT_PROVIDER_MS = 14 * DAY_MS;

/** Money, or units, or both, that go back. */
export interface Refund {
  id: string;
  orderId: string;
  saleId: string;
  /** Null in a free order, like `provider`. */
  paymentId: string | null;
  provider: string | null;
  amount: Money;
  quantity: number;
  status: RefundStatus;
  reason: RefundReason;
  /** Where it was asked for. */
  source: (typeof REFUND_SOURCES)[number];
  /** False if the shop has to pay it back itself. */
  managed: boolean;
  /** The provider's own name for it, once the provider has accepted it. */
  reference: string | null;
  /** How often it has been given a new number. */
  attempt: number;
  /** The digest of the Idempotency-Key. */
  key: string | null;
  /** The journal number at which it was made, if that is known. */
  seq: number | null;
  createdAt: number;
  doneAt: number | null;
  /** When the provider is next asked about it. */
  checkAt: number | null;
  failingSince: number | null;
  error: string | null;
}

/** What a provider says of a refund, ours or not. */
export interface RefundReport {
  /** The number under which it was asked for, if it has one. */
  number: string | undefined;
  reference: string;
  amount: Money;
  /**
   * `failed`: the money is back with the shop. `closed`: the same, and it is to be sent again under a new number.
   * `blocked`: the provider keeps the money until the shop settles it there.
   */
  state: 'pending' | 'done' | 'failed' | 'closed' | 'blocked';
  cause?: string;
}

/** A provider makes one refund for one number, however often it is asked. */
export const numberOf = ({ id, attempt }: Pick<Refund, 'id' | 'attempt'>) => (attempt === 0 ? id : `${id}_${attempt}`);

export const sumOf = (refunds: Refund[]) => refunds.reduce((sum, { amount }) => sum + amount.amount, 0);

/** From when it needs an operator. Null if it is done. */
export function stuckAtOf({ status, reference, createdAt, failingSince }: Refund): number | null {
  if (status === 'done') return null;
  if (status === 'failed') return createdAt;
  if (failingSince !== null) return failingSince + STUCK_FAILING_MS;
  return createdAt + (reference === null ? DAY_MS : STUCK_AT_PROVIDER_MS);
}

/** Paying by hand is advised only where the provider can no longer pay too. */
export function adviceOn({ status, managed, provider, checkAt, error }: Refund): string | null {
  if (status === 'done') return null;
  if (!managed) return 'The shop took this money. Pay it back, and mark the refund as done.';
  if (checkAt === null) return `${error} Send it again, or pay it back another way and mark it as done.`;
  if (error !== null) return `${error} Doorbuster keeps asking ${provider}. Do not pay it back another way.`;
  return `It is on its way through ${provider}. Do not pay it back another way.`;
}
