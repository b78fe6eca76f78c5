import type { Command } from '../domain/commands/command.js';
import type { OrderWithPayments } from '../domain/commands/order-command.js';
import { Cancel, SetDetails } from '../domain/commands/orders.js';
import { ReceivePayment } from '../domain/commands/payments.js';
import {
  MarkRefunded,
  RefundOrder,
  type RefundWish,
  type RefuseRefund,
  SettleRefund,
} from '../domain/commands/refunds.js';
import { digestKey } from '../domain/ids.js';
import { decimalsOf } from '../domain/money.js';
import type { Order, OrderRef, OrderStatus } from '../domain/order.js';
import { isErasure } from '../domain/order.js';
import type { Page } from '../domain/page.js';
import { type Grace, type Payment, type Receipt, tidyReference } from '../domain/payment.js';
import type { Refund } from '../domain/refund.js';
import { NO_SUCH_ORDER, NO_SUCH_PAYMENT, NO_SUCH_REFUND, NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { OrderQuery } from '../ledger/orders/order-reads.js';
import { everyPage } from './every-page.js';
import type { MoneyWaiting } from './money-waiting.js';
import type { Parts } from './parts.js';
import type { PaymentRules } from './payment-rules.js';

/** What the shop and its operators do with orders and their payments. */
export class Orders {
  constructor(
    private readonly parts: Pick<Parts, 'ledger'> & { grace: Grace },
    private readonly commits: CommitQueue,
    private readonly moneyWaiting: MoneyWaiting,
    private readonly paymentRules?: PaymentRules,
  ) {}

  async get(id: string): Promise<OrderWithPayments | Refusal> {
    return this.#withPayments((await this.parts.ledger.crowd.order.ask(id)) ?? NO_SUCH_ORDER);
  }

  async listOfSale(saleId: string, query: OrderQuery): Promise<Page<Order> | Refusal> {
    const { read } = this.parts.ledger;
    return (await read.head(saleId)) ? read.orders.ofSale(saleId, query) : NO_SUCH_SALE;
  }

  allOfSale(saleId: string, status?: OrderStatus): AsyncGenerator<Order[]> {
    return everyPage((page) => this.parts.ledger.read.orders.ofSale(saleId, { ...page, status }));
  }

  cancel(id: string): Promise<OrderWithPayments | Refusal> {
    return this.#write(id, (ref) => new Cancel(ref, 'admin'));
  }

  async setDetails(id: string, details: Order['details']): Promise<OrderWithPayments | Refusal> {
    const result = await this.#write(id, (ref) => new SetDetails(ref, 'admin', details));
    if (isErasure(details) && !(result instanceof Refusal)) await this.parts.ledger.scrub();
    return this.#withPayments(result);
  }

  async confirm(id: string, given: Receipt): Promise<OrderWithPayments | Refusal> {
    const receipt = { ...given, provider: given.provider.trim() || 'shop', reference: tidyReference(given.reference) };
    const { amount, reference } = receipt;
    if (reference === '') return new Refusal('invalid_request', 'reference must not be blank.');
    if (amount?.amount === 0) return new Refusal('invalid_request', 'amount.amount must be >= 1.');
    if (amount && decimalsOf(amount.currency) === undefined) {
      return new Refusal('invalid_request', `amount.currency "${amount.currency}" is unknown.`);
    }
    return this.moneyWaiting.during(id, () =>
      this.#write(id, (ref) => new ReceivePayment(ref, receipt, this.parts.grace.providers)),
    );
  }

  refund(id: string, wish: RefundWish, idempotencyKey?: string): Promise<OrderWithPayments | Refusal> {
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    const refuse: RefuseRefund = (provider, amount) => this.paymentRules?.refuseRefund(provider, amount);
    return this.#write(id, (ref) => new RefundOrder(ref, { ...wish, key }, refuse));
  }

  async settleRefund(refundId: string, how: SettleRefund['how']): Promise<Refund | Refusal> {
    const refund = await this.parts.ledger.read.refund(refundId);
    return refund ? this.commits.run(new SettleRefund(refund, how)) : NO_SUCH_REFUND;
  }

  async markRefunded(paymentId: string): Promise<Payment | Refusal> {
    const payment = await this.parts.ledger.crowd.payment.ask(paymentId);
    return payment ? this.commits.run(new MarkRefunded(payment)) : NO_SUCH_PAYMENT;
  }

  async #write<Result>(id: string, commandFor: (ref: OrderRef) => Command<Result>): Promise<Result | Refusal> {
    const saleId = await this.parts.ledger.crowd.saleOfOrder.ask(id);
    return saleId === undefined ? NO_SUCH_ORDER : this.commits.run(commandFor({ id, saleId }));
  }

  async #withPayments(order: Order | Refusal): Promise<OrderWithPayments | Refusal> {
    if (order instanceof Refusal) return order;
    return { order, payments: (await this.parts.ledger.crowd.paymentsOf.ask(order.id)).payments };
  }
}
