import type { IncomingHttpHeaders } from 'node:http';
import type { Money } from '../domain/money.js';
import type { Checkout, Dispute, Payment, PayWish } from '../domain/payment.js';
import type { Refund, RefundReport } from '../domain/refund.js';

export const PROVIDER_TIMEOUT_MS = 5000;

export interface CheckoutRequest extends Omit<PayWish, 'provider'> {
  paymentId: string;
  /** Comes back in notices. Up to 128 letters, digits, dots, hyphens and underscores. */
  mark: string;
  title: string;
  amount: Money;
  /** The end of the hold. A provider that cannot stop taking money then is closed by us. */
  payBy: number;
  now: number;
  notifyUrl: string;
  email?: string | undefined;
}

export interface Paid {
  state: 'paid';
  reference: string;
  amount: Money;
}

/** `unopened`: the provider has not heard of the payment yet, so it cannot be closed and may still be paid. */
export type PaymentState = Paid | { state: 'open' | 'closed' | 'unopened' };

export type PaidNotice = Paid & { paymentId: string; mark: string | undefined };

export type Notice =
  | PaidNotice
  /** `reference` is the payment's, and `paid` is given if the notice tells that too. Without a report, it is asked for. */
  | { state: 'refund'; reference: string; paid?: PaidNotice; report: RefundReport | { number: string } }
  | { state: 'dispute'; reference: string; dispute: Dispute }
  /** Genuine, but about something else: another merchant, another system, or an event that moves no money. */
  | { state: 'other' }
  | { state: 'forged' };

export interface NoticeReply {
  status: number;
  type: string;
  body: string;
}

/**
 * `throttled`: we are calling too fast. `silent`: the provider is away, whatever it is asked.
 * `lasting`: it has refused this request, and will again.
 */
export type Trouble = 'throttled' | 'silent' | 'lasting';

/**
 * Waits until the rate allows one more call. A method's first call has been waited for by its caller, so it needs this
 * only before further ones.
 */
export type NextCall = () => Promise<void>;

/** A third party that takes money. A call that fails throws, and is made again later. */
export interface Provider {
  readonly name: string;
  /** Calls a second, over all instances. */
  readonly rate: number;
  /** If refunds have to go slower than that. */
  readonly refundRate?: number;
  /** Whether `start` makes no call, so that nobody has to wait for it. */
  readonly startsWithoutCall?: boolean;
  /** What this provider expects to hear of a notice. After `refused` or `failed` it sends the notice again. */
  readonly replies: Record<'stored' | 'refused' | 'failed', NoticeReply>;
  troubleOf(error: unknown): Trouble;
  /** Why it cannot take this amount, if it cannot. */
  objectTo(amount: Money): string | undefined;
  /**
   * Asks the provider's server whether it takes this amount, where our own rules cannot tell. Afterwards `objectTo`
   * knows the answer.
   */
  askAbout?(amount: Money, next: NextCall): Promise<void>;
  objectToRefund?(amount: Money): string | undefined;
  /** The default is that it works everywhere. */
  worksFor?(buyer: Pick<PayWish, 'device' | 'openid'>): boolean;
  start(request: CheckoutRequest, next: NextCall): Promise<Checkout>;
  readNotice(body: Buffer, headers: IncomingHttpHeaders): Notice;
  lookUp(payment: Payment): Promise<PaymentState>;
  /**
   * Finds a payment by the provider's reference. It is needed when a notice of a refund or dispute arrives before that
   * of the payment.
   */
  findPaid?(reference: string): Promise<PaidNotice | undefined>;
  /** Stops the payment from being paid, if it has not been. Safe to repeat. */
  close(payment: Payment, next: NextCall): Promise<PaymentState>;
  /** Asks for the refund, unless the provider has it. Gives all that it learns of the payment's refunds. Safe to repeat. */
  refund(refund: Refund, payment: Payment, next: NextCall): Promise<RefundReport[]>;
  lookUpRefund?(number: string, payment: Payment): Promise<RefundReport>;
}

/** By the status of the provider's answer, if there was one. */
export function troubleOfStatus(status: number | undefined): Trouble {
  if (status === 429) return 'throttled';
  return status === undefined || status < 400 || status >= 500 ? 'silent' : 'lasting';
}

export const PLAIN_REPLIES: Provider['replies'] = {
  stored: { status: 200, type: 'text/plain', body: 'success' },
  refused: { status: 400, type: 'text/plain', body: 'fail' },
  failed: { status: 503, type: 'text/plain', body: 'fail' },
};

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Providers refuse to close what is paid or closed already, so after a refusal a look-up has the last word. */
export async function closeOrLookUp(
  provider: Provider,
  payment: Payment,
  closing: Promise<unknown>,
  next: NextCall,
): Promise<PaymentState> {
  try {
    await closing;
    return { state: 'closed' };
  } catch (error) {
    if (provider.troubleOf(error) === 'throttled') throw error;
    await next();
    const found = await provider.lookUp(payment);
    if (found.state === 'open') throw error;
    return found;
  }
}
