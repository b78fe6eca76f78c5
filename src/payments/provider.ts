import type { IncomingHttpHeaders } from 'node:http';
import type { Money } from '../domain/money.js';
import type { Checkout, Device, Payment } from '../domain/payment.js';

export const PROVIDER_TIMEOUT_MS = 5000;

export interface CheckoutRequest {
  paymentId: string;
  /** Comes back in notices. Up to 128 letters, digits, dots, hyphens and underscores. */
  mark: string;
  title: string;
  amount: Money;
  /** The end of the hold. A provider that cannot stop taking money then is closed by us. */
  payBy: number;
  now: number;
  device: Device;
  buyerIp: string;
  /** Where buyers reach this server. */
  baseUrl: string;
  notifyUrl: string;
  returnUrl: string;
}

export interface Paid {
  state: 'paid';
  reference: string;
  amount: Money;
}

/** `unopened`: the provider has not heard of the payment yet, so it cannot be closed and may still be paid. */
export type PaymentState = Paid | { state: 'open' | 'closed' | 'unopened' };

export type Notice =
  | (Paid & { paymentId: string; mark: string | undefined })
  | { state: 'refund_failed'; paymentId: string }
  /** Genuine, but about something else: another merchant, another system, or an event that moves no money. */
  | { state: 'other' }
  | { state: 'forged' };

export interface NoticeReply {
  status: number;
  type: string;
  body: string;
}

/** A third party that takes money. A call that fails throws, and is made again later. */
export interface Provider {
  readonly name: string;
  /** What this provider expects to hear of a notice. After `refused` or `failed` it sends the notice again. */
  readonly replies: Record<'stored' | 'refused' | 'failed', NoticeReply>;
  /** Why it cannot take this amount, if it cannot. */
  objectTo(amount: Money): string | undefined;
  start(request: CheckoutRequest): Promise<Checkout>;
  readNotice(body: Buffer, headers: IncomingHttpHeaders): Notice;
  lookUp(payment: Payment): Promise<PaymentState>;
  /** Stops the payment from being paid, if it has not been. Safe to repeat. */
  close(payment: Payment): Promise<PaymentState>;
  /** Pays all of it back, under the payment's id. True once the provider reports that done. Safe to repeat. */
  refund(payment: Payment): Promise<boolean>;
}

export const PLAIN_REPLIES: Provider['replies'] = {
  stored: { status: 200, type: 'text/plain', body: 'success' },
  refused: { status: 400, type: 'text/plain', body: 'fail' },
  failed: { status: 503, type: 'text/plain', body: 'fail' },
};

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Providers refuse to close what is paid or closed already, so whatever went wrong, a look-up has the last word. */
export async function closeOrLookUp(
  close: Promise<unknown>,
  lookUp: () => Promise<PaymentState>,
): Promise<PaymentState> {
  try {
    await close;
    return { state: 'closed' };
  } catch (error) {
    const standing = await lookUp();
    if (standing.state === 'open') throw error;
    return standing;
  }
}
