import type { IncomingHttpHeaders } from 'node:http';
import { isAwaitingMoney } from '../domain/payment.js';
import { Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Marks } from './marks.js';
import type { Notice, NoticeReply, Provider } from './provider.js';

const OUR_ID = /^[0-9A-Z]{26}$/;

/** Takes providers' notices. One is acknowledged only once what it says is committed. */
export class Notices {
  readonly #counter;

  constructor(
    private readonly engine: Engine,
    private readonly marks: Marks,
  ) {
    const help = 'Notices from payment providers: stored, ignored, refused or failed';
    this.#counter = engine.monitor.counter('doorbuster_payment_notices_total', help, ['provider', 'result']);
  }

  async receive(provider: Provider, body: Buffer, headers: IncomingHttpHeaders): Promise<NoticeReply> {
    let result: 'stored' | 'ignored' | 'refused' | 'failed';
    try {
      const notice = provider.readNotice(body, headers);
      if (notice.state === 'forged') result = 'refused';
      else result = (await this.#store(provider.name, notice)) ? 'stored' : 'ignored';
    } catch (error) {
      this.engine.monitor.fault(provider.name, error);
      result = 'failed';
    }
    this.#counter.inc({ provider: provider.name, result });
    return provider.replies[result === 'ignored' ? 'stored' : result];
  }

  /** False if the notice is not about a payment of ours. */
  async #store(provider: string, notice: Notice): Promise<boolean> {
    const { ledger, follower } = this.engine;
    if (!('paymentId' in notice) || !OUR_ID.test(notice.paymentId)) return false;
    const known = await ledger.read.payment(notice.paymentId);
    if (known && known.provider !== provider) return false;
    if (notice.state === 'refund_failed') {
      if (known) await follower.resultOf(ledger.reopenRefund(known));
      return known !== undefined;
    }

    const { paymentId, reference, amount } = notice;
    if (known?.reference === reference && !isAwaitingMoney(known)) return true;
    const order = known ? { id: known.orderId, saleId: known.saleId } : this.marks.read(notice.mark);
    if (!order) return false;
    const receipt = { provider, paymentId, reference, amount };
    const result = await follower.resultOf(ledger.receivePayment(order, receipt));
    if (!(result instanceof Refusal)) return true;
    if (result.code !== 'not_found') throw new Error(`Payment ${paymentId} could not be stored: ${result.detail}`);
    await follower.resultOf(ledger.receiveStray(order, receipt));
    return true;
  }
}
