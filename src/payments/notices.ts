import type { IncomingHttpHeaders } from 'node:http';
import { ReceivePayment, ReceiveStray, ReopenRefund } from '../domain/commands/payments.js';
import { NO_SUCH_ORDER, NO_SUCH_PAYMENT, NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Marks } from './marks.js';
import type { Notice, NoticeReply, Provider } from './provider.js';

const OUR_ID = /^[0-9A-Z]{26}$/;

/** Takes providers' notices. One is acknowledged only once what it says is committed. */
export class Notices {
  readonly #counter;

  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'commits' | 'moneyWaiting' | 'monitor'>,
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
      else result = (await this.#store(provider.name, notice)) ? 'stored' : 'ignored';
    } catch (error) {
      this.parts.monitor.fault(provider.name, error);
      result = 'failed';
    }
    this.#counter.inc({ provider: provider.name, result });
    return provider.replies[result === 'ignored' ? 'stored' : result];
  }

  /** False if the notice is not about a payment of ours. */
  async #store(provider: string, notice: Notice): Promise<boolean> {
    const { ledger, commits, moneyWaiting } = this.parts;
    if (!('paymentId' in notice) || !OUR_ID.test(notice.paymentId)) return false;
    // The mark names the order, unless the server's address has changed since the payment was opened.
    const marked = notice.state === 'paid' ? this.marks.read(notice.mark) : undefined;
    const known = marked ? undefined : await ledger.crowd.payment.ask(notice.paymentId);
    if (known && known.provider !== provider) return false;
    if (notice.state === 'refund_failed') {
      if (known) await commits.run(new ReopenRefund(known));
      return known !== undefined;
    }

    const order = marked ?? (known && { id: known.orderId, saleId: known.saleId });
    if (!order) return false;
    const { paymentId, reference, amount } = notice;
    const receipt = { provider, paymentId, reference, amount };
    const result = await moneyWaiting.during(order.id, () => commits.run(new ReceivePayment(order, receipt)));
    if (result === NO_SUCH_PAYMENT) return false;
    if (result === NO_SUCH_ORDER || result === NO_SUCH_SALE) await commits.run(new ReceiveStray(order, receipt));
    else if (result instanceof Refusal) throw new Error(`Payment ${paymentId} could not be stored: ${result.detail}`);
    return true;
  }
}
