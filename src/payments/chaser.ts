import { nextRetry } from '../domain/backoff.js';
import { type CheckResult, MarkRefunded, NoteCheck, ReceivePayment } from '../domain/commands/payments.js';
import { nextLookUp, type Payment } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import { UnderWay } from '../runtime/under-way.js';
import { type Paid, PROVIDER_TIMEOUT_MS, type Provider } from './provider.js';

export const CHASER_PAUSE_MS = 250;
const AT_ONCE = 32;
/** Once a provider has let a whole pass time out, so many more payments are taken to have met the same silence. */
const GIVEN_UP_AT_ONCE = 5000;
/** Longer than two calls that time out. If its worker dies, a payment is due again after this. */
const LEASE_MS = 11_000;
/** A payment that was under way at its deadline has landed by then. */
const LANDING_MS = 120_000;

/** A payment that has been taken to be asked about. */
interface Due {
  payment: Payment;
  /** Never later than `now` for an order that is no longer held. */
  holdEndsAt: number;
  now: number;
}

interface Failure {
  error: Error;
  tookMs: number;
}

/** It doubles, and is cut short for a call just as the grace ends. */
function pauseAfter(silentMs: number, graceMs: number): number {
  const pauseMs = nextRetry(0, silentMs) - silentMs;
  return silentMs < graceMs ? Math.min(pauseMs, graceMs - silentMs) : pauseMs;
}

function afterFailure({ payment, holdEndsAt, now }: Due, { error, tookMs }: Failure, graceMs: number): CheckResult {
  if (payment.refundDueAt !== null) return { checkAt: nextRetry(payment.refundDueAt, now), error: error.message };
  if (now < holdEndsAt) return { checkAt: nextLookUp(payment.createdAt, holdEndsAt, now), error: error.message };
  // The silence starts at the first failure. From then on a pause counts as it was planned, and a call for no more than
  // its timeout, so that a backlog, an outage or a frozen process of ours cannot use up the grace.
  const before = payment.silentMs;
  const silentMs = before === null ? 0 : before + pauseAfter(before, graceMs) + Math.min(tookMs, PROVIDER_TIMEOUT_MS);
  return { checkAt: now + tookMs + pauseAfter(silentMs, graceMs), error: error.message, silentMs };
}

/**
 * Asks one provider about payments, outside any sale's lock: looks up open ones, closes those whose hold is over, and
 * refunds. Each provider has its own, so a dead one delays no other. Any number of workers may run it at once.
 */
export class Chaser {
  /** What it has learnt is stored while it asks on. If that fails, the lease runs out and the payment is due again. */
  readonly #writes: UnderWay;

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'moneyWaiting' | 'monitor' | 'grace'>,
    private readonly provider: Provider,
  ) {
    this.#writes = new UnderWay((error) => parts.monitor.fault(provider.name, error));
  }

  /** True if more may be due. */
  async pass(): Promise<boolean> {
    const batch = await this.#take(AT_ONCE);
    const failures = await Promise.all(batch.map((due) => this.#chase(due)));
    if (batch.length < AT_ONCE) return false;
    // Waiting for each payment in turn would keep a large sale's units off sale for many times the grace.
    if (failures[0] && failures.every((failure) => failure && failure.tookMs > 0.9 * PROVIDER_TIMEOUT_MS)) {
      for (const due of await this.#take(GIVEN_UP_AT_ONCE)) this.#noteFailure(due, failures[0]);
    }
    return true;
  }

  /** Waits until all that it has learnt is stored. */
  stop(): Promise<void> {
    return this.#writes.finish();
  }

  async #take(limit: number): Promise<Due[]> {
    const { ledger } = this.parts;
    const { payments, now } = await ledger.paymentChecks.take(this.provider.name, limit, LEASE_MS);
    const orders = await ledger.read.orders.byClaim(payments.map(({ orderId }) => orderId));
    return payments.map((payment) => {
      const order = orders.get(payment.orderId);
      const expiresAt = order?.expiresAt ?? Infinity;
      return { payment, now, holdEndsAt: order?.status === 'held' || expiresAt <= now ? expiresAt : payment.createdAt };
    });
  }

  async #chase(due: Due): Promise<Failure | undefined> {
    const startedAt = performance.now();
    try {
      await (due.payment.status === 'refund_due' ? this.#refund(due) : this.#check(due));
      return undefined;
    } catch (error) {
      this.parts.monitor.fault(this.provider.name, error);
      const failure = { error: error as Error, tookMs: Math.round(performance.now() - startedAt) };
      this.#noteFailure(due, failure);
      return failure;
    }
  }

  async #refund(due: Due): Promise<void> {
    const { payment, now } = due;
    if (await this.provider.refund(payment)) void this.#writes.add(this.parts.commits.run(new MarkRefunded(payment)));
    else this.#note(due, { checkAt: nextRetry(payment.refundDueAt ?? now, now) });
  }

  async #check(due: Due): Promise<void> {
    const { payment, holdEndsAt, now } = due;
    const isWanted = now < holdEndsAt && payment.status === 'pending';
    const standing = await (isWanted ? this.provider.lookUp(payment) : this.provider.close(payment));

    if (standing.state === 'paid') {
      void this.#writes.add(this.#receive(payment, standing));
    } else if (isWanted && standing.state !== 'closed') {
      this.#note(due, { checkAt: nextLookUp(payment.createdAt, holdEndsAt, now) });
    } else {
      // An unopened link cannot be closed. The hold need not wait for it, but it is looked at once more.
      const lastLookAt = (payment.checkout?.payableUntil ?? 0) + LANDING_MS;
      this.#note(due, {
        isClosed: true,
        checkAt: standing.state === 'unopened' && now < lastLookAt ? lastLookAt : null,
      });
    }
  }

  async #receive({ id: paymentId, provider, orderId, saleId }: Payment, { reference, amount }: Paid): Promise<void> {
    const { commits, moneyWaiting } = this.parts;
    const command = new ReceivePayment({ id: orderId, saleId }, { paymentId, provider, reference, amount });
    const result = await moneyWaiting.during(orderId, () => commits.run(command));
    if (result instanceof Refusal) throw new Error(`Payment ${paymentId} could not be stored: ${result.detail}`);
  }

  #noteFailure(due: Due, failure: Failure): void {
    this.#note(due, afterFailure(due, failure, this.parts.grace.ms));
  }

  #note({ payment }: Due, check: CheckResult): void {
    void this.#writes.add(this.parts.commits.run(new NoteCheck(payment, check)));
  }
}
