import type { IncomingHttpHeaders } from 'node:http';
import { NoteDispute, ReceivePayment, ReceiveStray } from '../domain/commands/payments.js';
import { NoteRefunds } from '../domain/commands/refund-reports.js';
import { type Payment, SANDBOX } from '../domain/payment.js';
import type { RefundReport } from '../domain/refund.js';
import { NO_SUCH_ORDER, NO_SUCH_PAYMENT, NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Marks } from './marks.js';
import type { Notice, NoticeReply, PaidNotice, Provider } from './provider.js';
import type { Providers } from './providers.js';

const OUR_ID = /^[0-9A-Z]{26}$/;

const isLost = (result: unknown) => result === NO_SUCH_ORDER || result === NO_SUCH_SALE;

/** Takes providers' notices. One is acknowledged only once what it says is committed. */
export class Notices {
  readonly #counter;

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'moneyWaiting' | 'monitor'>,
    private readonly providers: Providers,
    private readonly marks: Marks,
  ) {
    const help = 'Notices from payment providers: stored, ignored, refused or failed';
    this.#counter = parts.monitor.counter('doorbuster_payment_notices_total', help, ['provider', 'result']);
  }

  async receive(provider: Provider, body: Buffer, headers: IncomingHttpHeaders): Promise<NoticeReply> {
    let result: 'stored' | 'ignored' | 'refused' | 'failed';
    try {
      const notice = provider.readNotice(body, headers);
      if (notice.state === 'forged') result = 'refused';
      else result = (await this.#store(provider, notice)) ? 'stored' : 'ignored';
    } catch (error) {
      this.parts.monitor.fault(provider.name, error);
      result = 'failed';
    }
    this.#counter.inc({ provider: provider.name, result });
    return provider.replies[result === 'ignored' ? 'stored' : result];
  }

  /** False if the notice is not about a payment of ours. */
  async #store(provider: Provider, notice: Notice): Promise<boolean> {
    if (notice.state === 'paid') return this.#storeMoney(provider.name, notice);
    if (notice.state !== 'refund' && notice.state !== 'dispute') return false;
    const payment = await this.#paymentBehind(provider, notice);
    if (!payment) return false;
    const command =
      notice.state === 'dispute'
        ? new NoteDispute(payment, notice.dispute)
        : new NoteRefunds(payment, [await this.#reportOf(provider, payment, notice.report)]);
    const refusal = await this.parts.commits.run(command);
    if (refusal) throw new Error(`A notice about payment ${payment.id} could not be stored: ${refusal.code}`);
    return true;
  }

  /**
   * Finds the payment that a refund or dispute is about. Notices come in any order, so the payment's own may not have
   * come yet.
   */
  async #paymentBehind(
    provider: Provider,
    { reference, paid }: { reference: string; paid?: PaidNotice },
  ): Promise<Payment | undefined> {
    const read = async () => (await this.parts.ledger.read.paymentsByReference(provider.name, [reference]))[0];
    const known = await read();
    if (known) return known;
    const found = paid ?? (await this.#findPaid(provider, reference));
    return found && (await this.#storeMoney(provider.name, found)) ? read() : undefined;
  }

  async #findPaid(provider: Provider, reference: string): Promise<PaidNotice | undefined> {
    if (!provider.findPaid) return undefined;
    await this.providers.pacerOf(provider).next();
    return provider.findPaid(reference).catch((error) => {
      if (provider.troubleOf(error) !== 'lasting') throw error;
      return undefined;
    });
  }

  async #reportOf(
    provider: Provider,
    payment: Payment,
    report: RefundReport | { number: string },
  ): Promise<RefundReport> {
    if ('amount' in report) return report;
    if (!provider.lookUpRefund) throw new TypeError(`${provider.name} told of a refund without its amount`);
    await this.providers.pacerOf(provider).next();
    return provider.lookUpRefund(report.number, payment);
  }

  async #storeMoney(provider: string, notice: PaidNotice): Promise<boolean> {
    const { ledger, commits, moneyWaiting } = this.parts;
    if (!OUR_ID.test(notice.paymentId)) return false;
    // The mark names the order, unless the server's address has changed since the payment was opened.
    const marked = this.marks.read(notice.mark);
    const known = marked ? undefined : await ledger.crowd.payment.ask(notice.paymentId);
    if (known && known.provider !== provider) return false;
    const order = marked ?? (known && { id: known.orderId, saleId: known.saleId });
    if (!order) return false;
    const { paymentId, reference, amount } = notice;
    const receipt = { provider, paymentId, reference, amount };
    const receive = (saleId: string) =>
      moneyWaiting.during(order.id, () => commits.run(new ReceivePayment({ id: order.id, saleId }, receipt)));
    let result = await receive(order.saleId);
    // The orders of a deleted sale move when a new sale takes its id.
    const movedTo = isLost(result) && (await ledger.crowd.saleOfOrder.ask(order.id));
    if (movedTo) result = await receive(movedTo);
    // Pretend money for a test sale that was deleted is owed to nobody.
    if (result === NO_SUCH_PAYMENT || (isLost(result) && provider === SANDBOX)) return false;
    if (isLost(result)) await commits.run(new ReceiveStray(order, receipt));
    else if (result instanceof Refusal) throw new Error(`Payment ${paymentId} could not be stored: ${result.detail}`);
    return true;
  }
}
