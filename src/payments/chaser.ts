import { nextRetry } from '../domain/backoff.js';
import { type CheckResult, NoteCheck, ReceivePayment } from '../domain/commands/payments.js';
import { totalOf } from '../domain/order.js';
import { isAwaitingMoney, nextLookUp, type Payment } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import { holdEndOf } from '../domain/turn.js';
import type { Engine } from '../engine/engine.js';
import type { Pacer } from './pacer.js';
import { type Paid, type PaymentState, PROVIDER_TIMEOUT_MS, type Provider } from './provider.js';
import { Runner } from './runner.js';

export const CHASER_PAUSE_MS = 250;
/**
 * After this many calls in a row have gone unanswered, the provider counts as down. Up to GIVEN_UP_AT_ONCE other due
 * payments are then marked as unanswered too, without a call for each.
 */
const SILENT_IN_A_ROW = 32;
const GIVEN_UP_AT_ONCE = 5000;
/** How long after its deadline a payment that was already under way can still succeed. */
const LANDING_MS = 120_000;

/** An open payment that this worker has leased, in order to ask its provider about it. */
interface Due {
  payment: Payment;
  /** Never later than `now` for an order that is no longer held. */
  holdEndsAt: number;
  now: number;
  /** Its order has had another total since it was opened. */
  isOutdated: boolean;
}

interface Failure {
  error: Error;
  tookMs: number;
}

/** The pause before the next try. It doubles, but is shortened so that one try falls at the end of the grace. */
function pauseAfter(silentMs: number, graceMs: number): number {
  const pauseMs = nextRetry(0, silentMs) - silentMs;
  return silentMs < graceMs ? Math.min(pauseMs, graceMs - silentMs) : pauseMs;
}

function afterFailure({ payment, holdEndsAt, now }: Due, { error, tookMs }: Failure, graceMs: number): CheckResult {
  if (now < holdEndsAt) return { checkAt: nextLookUp(payment.createdAt, holdEndsAt, now), error: error.message };
  // The silence starts at the first failure. From then on a pause counts as it was planned, and a call for no more than
  // its timeout, so that a backlog, an outage or a frozen process of ours cannot use up the grace.
  const before = payment.silentMs;
  const silentMs = before === null ? 0 : before + pauseAfter(before, graceMs) + Math.min(tookMs, PROVIDER_TIMEOUT_MS);
  return { checkAt: now + tookMs + pauseAfter(silentMs, graceMs), error: error.message, silentMs };
}

/** Looks up one provider's open payments, and closes those whose hold is over. */
export class Chaser extends Runner<Due> {
  #silences = 0;
  #lastSilence: Failure | undefined;

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'moneyWaiting' | 'monitor' | 'grace'>,
    private readonly provider: Provider,
    private readonly pacer: Pacer,
  ) {
    super(parts, provider.name);
  }

  protected waitForCall(): Promise<void> {
    return this.pacer.next();
  }

  protected async take() {
    // Waiting for each payment in turn would keep a large sale's units off sale for many times the grace.
    if (this.#lastSilence && this.#silences >= SILENT_IN_A_ROW) {
      const silence = this.#lastSilence;
      this.#silences = 0;
      for (const due of (await this.#take(GIVEN_UP_AT_ONCE)).errands)
        void this.underWay.add(this.#noteFailure(due, silence));
    }
    return this.#take(this.pacer.batchSize);
  }

  protected async run(due: Due): Promise<unknown> {
    const { payment, holdEndsAt, now, isOutdated } = due;
    const isWanted = now < holdEndsAt && !isOutdated && payment.status === 'pending';
    const found = await this.#ask(payment, isWanted);
    if ('error' in found) return this.#afterError(due, found);
    this.#silences = 0;
    if (found.state === 'paid') return this.#receive(payment, found);
    if (isWanted && found.state !== 'closed')
      return this.#note(due, { checkAt: nextLookUp(payment.createdAt, holdEndsAt, now) });
    // An unopened link cannot be closed. The hold need not wait for it, but it is looked at once more.
    const lastLookAt = (payment.checkout?.payableUntil ?? 0) + LANDING_MS;
    return this.#note(due, {
      isClosed: true,
      checkAt: found.state === 'unopened' && now < lastLookAt ? lastLookAt : null,
    });
  }

  async #take(limit: number): Promise<{ errands: Due[]; hasMore: boolean }> {
    const { ledger } = this.parts;
    const { items, now } = await ledger.errands.takePayments(this.provider.name, limit);
    const orders = await ledger.read.orders.byClaim(items.map(({ orderId }) => orderId));
    const errands = items.filter(isAwaitingMoney).map((payment) => {
      const order = orders.get(payment.orderId);
      const endsAt = order?.expiresAt ? holdEndOf(order, now) : Infinity;
      const isOutdated = order !== undefined && totalOf(order).amount !== payment.amount.amount;
      return {
        payment,
        now,
        isOutdated,
        holdEndsAt: order?.status === 'held' || endsAt <= now ? endsAt : payment.createdAt,
      };
    });
    return { errands, hasMore: items.length === limit };
  }

  async #ask(payment: Payment, isWanted: boolean): Promise<PaymentState | Failure> {
    let startedAt = performance.now();
    // Time spent waiting for our own rate limit does not count as the provider's silence.
    const next = async () => {
      const from = performance.now();
      await this.pacer.next();
      startedAt += performance.now() - from;
    };
    const asking = isWanted ? this.provider.lookUp(payment) : this.provider.close(payment, next);
    return asking.catch((error) => ({ error, tookMs: Math.round(performance.now() - startedAt) }));
  }

  async #afterError(due: Due, failure: Failure): Promise<unknown> {
    const trouble = this.provider.troubleOf(failure.error);
    this.parts.monitor.fault(this.provider.name, failure.error);
    this.#silences = trouble === 'silent' ? this.#silences + 1 : 0;
    this.#lastSilence = failure;
    if (trouble !== 'throttled') return this.#noteFailure(due, failure);
    await this.pacer.backOff();
    return this.#note(due, { checkAt: due.now, silentMs: due.payment.silentMs });
  }

  async #receive({ id: paymentId, provider, orderId, saleId }: Payment, { reference, amount }: Paid): Promise<void> {
    const { commits, moneyWaiting } = this.parts;
    const command = new ReceivePayment({ id: orderId, saleId }, { paymentId, provider, reference, amount });
    const result = await moneyWaiting.during(orderId, () => commits.run(command));
    if (result instanceof Refusal) throw new Error(`Payment ${paymentId} could not be stored: ${result.detail}`);
  }

  #noteFailure(due: Due, failure: Failure): Promise<unknown> {
    return this.#note(due, afterFailure(due, failure, this.parts.grace.ms));
  }

  #note({ payment }: Due, check: CheckResult): Promise<unknown> {
    return this.parts.commits.run(new NoteCheck(payment, check));
  }
}
