import { type Command, madeWith } from '../domain/commands/command.js';
import type { OrderWithPayments } from '../domain/commands/order-command.js';
import { Cancel, EditOrder, type OrderEdit } from '../domain/commands/orders.js';
import { ReceivePayment } from '../domain/commands/payments.js';
import {
  MarkRefunded,
  RefundOrder,
  type RefundRequest,
  type RefuseRefund,
  SettleRefund,
} from '../domain/commands/refunds.js';
import { digestKey } from '../domain/ids.js';
import type { Order, OrderRef, OrderStatus } from '../domain/order.js';
import { isErasure } from '../domain/order.js';
import type { Page } from '../domain/page.js';
import { type Grace, type Payment, type Receipt, tidyReference } from '../domain/payment.js';
import { refuseShares, type Share, tidyReceipt } from '../domain/receipt.js';
import type { Refund } from '../domain/refund.js';
import { NO_SUCH_ORDER, NO_SUCH_PAYMENT, NO_SUCH_REFUND, NO_SUCH_SALE, Refusal } from '../domain/refusal.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { OrderQuery } from '../ledger/orders/order-reads.js';
import { everyPage } from './every-page.js';
import type { MoneyWaiting } from './money-waiting.js';
import type { Parts } from './parts.js';
import type { PaymentRules } from './payment-rules.js';

const MAX_METADATA_LENGTH = 8192;

/** What the shop and its operators do with orders and their payments. */
export class Orders {
  constructor(
    private readonly parts: Pick<Parts, 'ledger'> & { grace: Grace },
    private readonly commits: CommitQueue,
    private readonly moneyWaiting: MoneyWaiting,
    private readonly paymentRules?: PaymentRules,
    private readonly keyName: string | null = null,
  ) {}

  /** The same, with this key named in the history. */
  by(keyName: string | null): Orders {
    return new Orders(this.parts, this.commits, this.moneyWaiting, this.paymentRules, keyName);
  }

  async get(id: string): Promise<OrderWithPayments | Refusal> {
    return this.#withPayments((await this.parts.ledger.crowd.order.ask(id)) ?? NO_SUCH_ORDER);
  }

  async listOfSale(saleId: string, query: OrderQuery): Promise<Page<Order> | Refusal> {
    const { read } = this.parts.ledger;
    return (await read.hasSale(saleId)) ? read.orders.ofSale(saleId, query) : NO_SUCH_SALE;
  }

  allOfSale(saleId: string, status?: OrderStatus): AsyncGenerator<Order[]> {
    return everyPage((page) => this.parts.ledger.read.orders.ofSale(saleId, { ...page, status }));
  }

  cancel(id: string): Promise<OrderWithPayments | Refusal> {
    return this.#write(id, (ref) => new Cancel(ref, 'admin'));
  }

  async edit(id: string, { reference, ...rest }: OrderEdit): Promise<OrderWithPayments | Refusal> {
    if (JSON.stringify(rest.metadata ?? {}).length > MAX_METADATA_LENGTH) {
      return new Refusal('invalid_request', `metadata must be at most ${MAX_METADATA_LENGTH} characters as JSON.`);
    }
    const edit = reference === undefined ? rest : { ...rest, reference: tidyReference(reference ?? '') || null };
    const result = await this.#write(id, (ref) => new EditOrder(ref, edit));
    const erases = edit.details !== undefined && isErasure(edit.details);
    if (erases && !(result instanceof Refusal)) await this.parts.ledger.scrub();
    return result;
  }

  async confirm(id: string, given: Receipt): Promise<OrderWithPayments | Refusal> {
    const receipt = tidyReceipt(given);
    return receipt instanceof Refusal ? receipt : this.moneyWaiting.during(id, () => this.#receive(id, receipt));
  }

  /** One payment for several orders. Each gets its own share, which confirms it or is due back. */
  async confirmAll(shares: Share[], given: Receipt): Promise<OrderWithPayments[] | Refusal> {
    const receipt = tidyReceipt(given);
    if (receipt instanceof Refusal) return receipt;
    const work = () => this.#confirmAll(shares, receipt);
    return shares.reduce(
      (inner, { orderId }) =>
        () =>
          this.moneyWaiting.during(orderId, inner),
      work,
    )();
  }

  refund(id: string, request: RefundRequest, idempotencyKey?: string): Promise<OrderWithPayments | Refusal> {
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    const refuse: RefuseRefund = (provider, amount) => this.paymentRules?.refuseRefund(provider, amount);
    return this.#write(id, (ref) => new RefundOrder(ref, { ...request, key }, refuse));
  }

  async settleRefund(refundId: string, how: SettleRefund['how']): Promise<Refund | Refusal> {
    const refund = await this.parts.ledger.read.refund(refundId);
    return refund ? this.#run(new SettleRefund(refund, how)) : NO_SUCH_REFUND;
  }

  async markRefunded(paymentId: string): Promise<Payment | Refusal> {
    const payment = await this.parts.ledger.crowd.payment.ask(paymentId);
    return payment ? this.#run(new MarkRefunded(payment)) : NO_SUCH_PAYMENT;
  }

  #receive(id: string, receipt: Receipt): Promise<OrderWithPayments | Refusal> {
    return this.#write(id, (ref) => new ReceivePayment(ref, receipt, this.parts.grace.providers));
  }

  async #confirmAll(shares: Share[], { amount, ...receipt }: Receipt): Promise<OrderWithPayments[] | Refusal> {
    const orders = await Promise.all(shares.map(({ orderId }) => this.parts.ledger.crowd.order.ask(orderId)));
    const missing = orders.indexOf(undefined);
    if (missing >= 0) return new Refusal('not_found', `There is no order ${shares[missing]?.orderId}.`);
    const charged = (orders as Order[]).map((order, i) => ({ ...order, charges: shares[i]?.charges ?? [] }));
    const refusal = refuseShares(charged, amount);
    if (refusal) return refusal;
    const sales = await this.parts.ledger.read.sales([...new Set(charged.map(({ saleId }) => saleId))]);
    if (new Set(sales.map(({ terms }) => terms.test)).size > 1) {
      return new Refusal('invalid_request', 'One payment cannot be for both test orders and real ones.');
    }

    // The first order takes the reference, so the others are touched only once that is known to be unused.
    const ids = charged.map(({ id }) => id).sort();
    const firstOrderId = ids[0] as string;
    const set = ids.length > 1 ? { set: { firstOrderId, digest: digestKey(ids.join()) } } : {};
    const receive = ({ id, charges }: (typeof charged)[number]) => this.#receive(id, { ...receipt, ...set, charges });
    const first = await receive(charged.find(({ id }) => id === firstOrderId) as (typeof charged)[number]);
    if (first instanceof Refusal) return first;
    const all = await Promise.all(charged.map((order) => (order.id === firstOrderId ? first : receive(order))));
    return all.find((one) => one instanceof Refusal) ?? (all as OrderWithPayments[]);
  }

  async #write<Result>(id: string, commandFor: (ref: OrderRef) => Command<Result>): Promise<Result | Refusal> {
    const saleId = await this.parts.ledger.crowd.saleOfOrder.ask(id);
    return saleId === undefined ? NO_SUCH_ORDER : this.#run(commandFor({ id, saleId }));
  }

  #run<Result>(command: Command<Result>): Promise<Result | Refusal> {
    return this.commits.run(madeWith(this.keyName, command));
  }

  async #withPayments(order: Order | Refusal): Promise<OrderWithPayments | Refusal> {
    if (order instanceof Refusal) return order;
    return { order, payments: (await this.parts.ledger.crowd.paymentsOf.ask(order.id)).payments };
  }
}
