import type { Actor } from '../journal.js';
import type { Payment } from '../payment.js';
import { Refusal } from '../refusal.js';
import { Books } from './books.js';
import type { Command, Decision, Needs, PaymentRows } from './command.js';

/** Names a payment or a refund. */
export type MoneyRef = Pick<Payment, 'id' | 'orderId' | 'saleId'>;

/** A command about one payment or refund. Money is accounted for even when a restore has lost its order or its sale. */
export abstract class BooksCommand<Result> implements Command<Result> {
  readonly saleId: string;

  constructor(
    readonly ref: MoneyRef,
    readonly actor: Actor = 'provider',
  ) {
    this.saleId = ref.saleId;
  }

  needs(needs: Needs): void {
    const { orderId } = this.ref;
    needs.order(orderId);
    needs.paymentsOf(orderId);
    needs.refundsOf(orderId);
  }

  decide(rows: PaymentRows): Decision<Result> | Refusal {
    const books = new Books(rows, { id: this.ref.orderId, saleId: this.saleId });
    const result = this.work(books);
    return result instanceof Refusal ? result : { result, changes: books.changes };
  }

  decideWithoutSale(rows: PaymentRows): Decision<Result> | Refusal {
    return this.decide(rows);
  }

  protected abstract work(books: Books): Result | Refusal;
}
