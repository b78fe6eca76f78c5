import { isBlank, refuseAnswers, refuseIncomplete } from '../checkout-rules.js';
import { isLive, MAX_DETAIL_CHANGES, type Order, type OrderRef, totalOf } from '../order.js';
import { unansweredOf } from '../questions.js';
import { Refusal } from '../refusal.js';
import { holdEndOf } from '../turn.js';
import { type Change, type Decision, type Needs, type Rows, unchanged } from './command.js';
import { closeSoon, moveOrder, OrderCommand, updateOrder, wrongStatus } from './order-command.js';
import { refuseDetails } from './orders.js';

/** Whether the new details lack something that the shop needs: an answer that it asked for, or if it has none, any field. */
function erases(before: Order['details'], after: Order['details'], askFor: string[]): boolean {
  const given = Object.keys(before ?? {}).filter((field) => !isBlank(before?.[field]));
  const answers = given.filter((field) => askFor.includes(field));
  return (answers.length > 0 ? answers : given).some((field) => isBlank(after?.[field]));
}

/** The money for an open payment may have been taken already. */
function mayBePaid({ id, status }: Order, rows: Rows): boolean {
  return (
    status === 'confirmed' || (status === 'held' && rows.paymentsOf(id).some((payment) => payment.status === 'pending'))
  );
}

/** The buyer's answers. They also confirm a free order that was held for them. */
export class SetDetails extends OrderCommand<Order> {
  constructor(
    ref: OrderRef,
    /** Null erases them. They never enter the journal, which cannot be erased. */
    readonly details: Order['details'],
    readonly shippingId?: string,
  ) {
    super(ref, 'buyer');
  }

  override needs(needs: Needs): void {
    needs.order(this.ref.id);
  }

  protected decideOn(order: Order, rows: Rows): Decision<Order> | Refusal {
    const { details } = this;
    const shipping = this.#shippingFor(order, rows);
    if (shipping instanceof Refusal) return shipping;
    const hasNewDetails = JSON.stringify(details) !== JSON.stringify(order.details);
    if (!hasNewDetails && shipping === order.shipping) return this.#confirmedIfFree(order, rows, []);
    const refusal = hasNewDetails ? this.#refuseDetails(order, rows) : undefined;
    if (refusal) return refusal;
    // Erasing is allowed past the bound. It changes something only after another change, so it is bounded too.
    if ((details !== null || shipping !== order.shipping) && order.detailChanges >= MAX_DETAIL_CHANGES) {
      return new Refusal(
        'invalid_status',
        `The details of this order have been changed ${MAX_DETAIL_CHANGES} times. Ask the shop to change them.`,
        'too_many_changes',
      );
    }
    const changed = { ...order, details, shipping, detailChanges: order.detailChanges + 1 };
    const outdated = totalOf(changed).amount === totalOf(order).amount ? [] : rows.paymentsOf(order.id);
    return this.#confirmedIfFree(changed, rows, [...updateOrder(changed), ...closeSoon(outdated, rows.now)]);
  }

  #shippingFor(order: Order, rows: Rows): Order['shipping'] | Refusal {
    const id = this.shippingId;
    if (id === undefined || id === order.shipping?.id) return order.shipping;
    if (order.status !== 'held') return wrongStatus(order, 'Only a held order can have its shipping chosen.');
    const chosen = rows.sale.terms.shipping.find((one) => one.id === id);
    if (!chosen) return new Refusal('invalid_request', "shipping must be the id of one of the sale's.");
    // The shop's checkout has the old total in its link, and cannot be told to close.
    return rows.paymentsOf(order.id).some(({ managed, checkout }) => !managed && checkout !== null)
      ? new Refusal(
          'invalid_status',
          "This order is at the shop's checkout, so its shipping cannot change.",
          'shipping_fixed',
        )
      : chosen;
  }

  #refuseDetails(order: Order, rows: Rows): Refusal | undefined {
    const { details } = this;
    const { askFor, questions } = rows.sale.terms;
    const refusal = refuseDetails(order, details) ?? refuseAnswers(questions, order.details, details);
    if (refusal) return refusal;
    if (order.detailsLocked && isLive(order.status)) {
      return new Refusal('invalid_status', 'The shop has locked the details of this order.', 'details_locked');
    }
    const owed = unansweredOf(questions, order.details);
    const dropsAnswer = unansweredOf(questions, details).some((question) => !owed.includes(question));
    const others = Object.entries(order.details ?? {}).filter(([name]) => !questions.some(({ id }) => id === name));
    return (dropsAnswer || erases(Object.fromEntries(others), details, askFor)) && mayBePaid(order, rows)
      ? new Refusal(
          'invalid_status',
          'This order is paid or being paid, so its details can be corrected but not removed.',
          'details_needed',
        )
      : undefined;
  }

  #confirmedIfFree(order: Order, { sale, now }: Rows, changes: Change[]): Decision<Order> {
    const isFree = order.status === 'held' && totalOf(order).amount === 0 && holdEndOf(order, now) > now;
    if (!isFree || refuseIncomplete(sale.terms, order))
      return changes.length > 0 ? { result: order, changes } : unchanged(order);
    const moves = moveOrder(order, 'confirmed', now);
    return { result: (moves[0] as Change & { kind: 'order' }).order, changes: [...changes, ...moves] };
  }
}

/** A confirmed order is locked too, or the buyer's page would ask for its details again. True if it had any. */
export class EraseDetails extends OrderCommand<boolean> {
  override needs(needs: Needs): void {
    needs.order(this.ref.id);
  }

  protected decideOn(order: Order): Decision<boolean> {
    if (order.details === null) return unchanged(false);
    const detailsLocked = order.detailsLocked || order.status === 'confirmed';
    return { result: true, changes: updateOrder({ ...order, details: null, detailsLocked }, ['details']) };
  }
}
