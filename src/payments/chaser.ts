import { nextRetry } from '../domain/backoff.js';
import { nextLookUp, type Payment } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Provider } from './provider.js';

export const CHASER_PAUSE_MS = 250;
const AT_ONCE = 32;
/** Longer than two calls that time out. If its worker dies, a payment is due again after this. */
const LEASE_MS = 11_000;
/** A payment that was under way at its deadline has landed by then. */
const LANDING_MS = 120_000;

/**
 * Asks one provider about payments, outside any sale's lock: looks up open ones, closes those whose hold is over, and
 * refunds. Each provider has its own, so a dead one delays no other. Any number of workers may run it at once.
 */
export class Chaser {
  constructor(
    private readonly engine: Engine,
    private readonly provider: Provider,
  ) {}

  /** True if more may be due. */
  async pass(): Promise<boolean> {
    const { ledger, monitor } = this.engine;
    const { payments, now } = await ledger.paymentChecks.take(this.provider.name, AT_ONCE, LEASE_MS);
    const chases = payments.map(async (payment) => {
      try {
        await (payment.status === 'refund_due' ? this.#refund(payment, now) : this.#check(payment, now));
      } catch (error) {
        monitor.fault(this.provider.name, error);
        await ledger.paymentChecks.putBack(payment, {
          checkAt: await this.#retryAt(payment, now),
          error: (error as Error).message,
        });
      }
    });
    for (const chase of await Promise.allSettled(chases)) if (chase.status === 'rejected') throw chase.reason;
    return payments.length === AT_ONCE;
  }

  async #refund(payment: Payment, now: number): Promise<void> {
    const { ledger, follower } = this.engine;
    if (await this.provider.refund(payment)) await follower.resultOf(ledger.markRefunded(payment, 'provider'));
    else await ledger.paymentChecks.putBack(payment, { checkAt: await this.#retryAt(payment, now) });
  }

  async #check(payment: Payment, now: number): Promise<void> {
    const { ledger, follower } = this.engine;
    const holdEndsAt = await this.#holdEndOf(payment, now);
    const isWanted = now < holdEndsAt && payment.status === 'pending';
    const standing = await (isWanted ? this.provider.lookUp(payment) : this.provider.close(payment));

    if (standing.state === 'paid') {
      const { id: paymentId, provider, orderId, saleId } = payment;
      const receipt = { paymentId, provider, reference: standing.reference, amount: standing.amount };
      const result = await follower.resultOf(ledger.receivePayment({ id: orderId, saleId }, receipt));
      if (result instanceof Refusal) throw new Error(`Payment ${paymentId} could not be stored: ${result.detail}`);
    } else if (isWanted && standing.state !== 'closed') {
      await ledger.paymentChecks.putBack(payment, { checkAt: nextLookUp(payment.createdAt, holdEndsAt, now) });
    } else {
      // An unopened link cannot be closed. The hold need not wait for it, but it is looked at once more.
      const lastLookAt = (payment.checkout?.payableUntil ?? 0) + LANDING_MS;
      const checkAt = standing.state === 'unopened' && now < lastLookAt ? lastLookAt : null;
      await ledger.paymentChecks.putBack(payment, { closed: true, checkAt });
    }
  }

  /** Never later than now for an order that is no longer held. */
  async #holdEndOf({ orderId, createdAt }: Payment, now: number): Promise<number> {
    const order = await this.engine.ledger.read.order(orderId);
    const expiresAt = order?.expiresAt ?? Infinity;
    if (order?.status === 'held' || expiresAt <= now) return expiresAt;
    return createdAt;
  }

  async #retryAt(payment: Payment, now: number): Promise<number> {
    if (payment.refundDueAt !== null) return nextRetry(payment.refundDueAt, now);
    const holdEndsAt = await this.#holdEndOf(payment, now);
    return now < holdEndsAt ? nextLookUp(payment.createdAt, holdEndsAt, now) : nextRetry(holdEndsAt, now);
  }
}
