import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Command } from '../domain/commands/command.js';
import type { OrderWithPayments } from '../domain/commands/order-command.js';
import { Cancel, Refund, SetDetails } from '../domain/commands/orders.js';
import { MarkRefunded, ReceivePayment } from '../domain/commands/payments.js';
import { decimalsOf } from '../domain/money.js';
import type { Order, OrderRef, OrderStatus } from '../domain/order.js';
import type { Page, PageQuery } from '../domain/page.js';
import type { Payment, PaymentStatus, Receipt } from '../domain/payment.js';
import { NO_SUCH_ORDER, NO_SUCH_PAYMENT, NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { OrderQuery } from '../ledger/orders/order-reads.js';
import type { MoneyWaiting } from './money-waiting.js';
import type { Parts } from './parts.js';

/** What the shop and its operators do with orders and their payments. */
export class Orders {
  constructor(
    private readonly parts: Pick<Parts, 'ledger'>,
    private readonly commits: CommitQueue,
    private readonly moneyWaiting: MoneyWaiting,
  ) {}

  async get(id: string): Promise<OrderWithPayments | Refusal> {
    return this.#withPayments((await this.parts.ledger.crowd.order.ask(id)) ?? NO_SUCH_ORDER);
  }

  async listOfSale(saleId: string, query: OrderQuery): Promise<Page<Order> | Refusal> {
    const { read } = this.parts.ledger;
    return (await read.head(saleId)) ? read.orders.ofSale(saleId, query) : NO_SUCH_SALE;
  }

  async *allOfSale(saleId: string, status?: OrderStatus): AsyncGenerator<Order[]> {
    for (let after: string | null | undefined; after !== null; ) {
      const page = await this.parts.ledger.read.orders.ofSale(saleId, { limit: 1000, after, status });
      after = page.next;
      yield page.items;
      // SQLite answers at once, and would leave buyers no turn.
      await nextTurn();
    }
  }

  cancel(id: string): Promise<OrderWithPayments | Refusal> {
    return this.#write(id, (ref) => new Cancel(ref, 'admin'));
  }

  async setDetails(id: string, details: Order['details']): Promise<OrderWithPayments | Refusal> {
    return this.#withPayments(await this.#write(id, (ref) => new SetDetails(ref, 'admin', details)));
  }

  async confirm(id: string, receipt: Receipt): Promise<OrderWithPayments | Refusal> {
    const { amount } = receipt;
    if (amount?.amount === 0) return new Refusal('invalid_request', 'amount.amount must be >= 1.');
    if (amount && decimalsOf(amount.currency) === undefined) {
      return new Refusal('invalid_request', `amount.currency "${amount.currency}" is unknown.`);
    }
    return this.moneyWaiting.during(id, () => this.#write(id, (ref) => new ReceivePayment(ref, receipt)));
  }

  refund(id: string, restock: boolean): Promise<OrderWithPayments | Refusal> {
    return this.#write(id, (ref) => new Refund(ref, restock));
  }

  listPayments(query: PageQuery & { status?: PaymentStatus }): Promise<Page<Payment>> {
    return this.parts.ledger.read.listPayments(query);
  }

  async markRefunded(paymentId: string): Promise<Payment | Refusal> {
    const payment = await this.parts.ledger.crowd.payment.ask(paymentId);
    return payment ? this.commits.run(new MarkRefunded(payment, 'admin')) : NO_SUCH_PAYMENT;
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
