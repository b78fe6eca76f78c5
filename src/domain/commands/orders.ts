import { isLive, MAX_DETAIL_CHANGES, type Order, type OrderRef } from '../order.js';
import { type Grace, isWorthWaitingFor } from '../payment.js';
import { Refusal } from '../refusal.js';
import { holdEndOf } from '../turn.js';
import { append, type Decision, type Needs, type Rows, unchanged } from './command.js';
import {
  closeSoon,
  moveOrder,
  OrderCommand,
  type OrderWithPayments,
  withPayments,
  wrongStatus,
} from './order-command.js';

function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value === undefined || value === null || (typeof value === 'object' && Object.values(value).every(isBlank));
}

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

/** Null erases the details. They never enter the journal, which cannot be erased. */
export class SetDetails extends OrderCommand<Order> {
  constructor(
    ref: OrderRef,
    by: 'buyer' | 'admin',
    readonly details: Order['details'],
  ) {
    super(ref, by);
  }

  override needs(needs: Needs): void {
    needs.order(this.ref.id);
  }

  protected decideOn(order: Order, rows: Rows): Decision<Order> | Refusal {
    const { details } = this;
    const isByBuyer = this.actor === 'buyer';
    if (JSON.stringify(details) === JSON.stringify(order.details)) return unchanged(order);
    if (details !== null && !isLive(order.status)) {
      return wrongStatus(order, 'Only a held or confirmed order takes details.');
    }
    if (isByBuyer && erases(order.details, details, rows.sale.terms.askFor) && mayBePaid(order, rows)) {
      return new Refusal(
        'invalid_status',
        'This order is paid or being paid, so its details can be corrected but not removed.',
        'details_needed',
      );
    }
    // Erasing needs no bound of its own: it can follow each other change only once.
    if (isByBuyer && details !== null && order.detailChanges >= MAX_DETAIL_CHANGES) {
      return new Refusal(
        'invalid_status',
        `The details of this order have been changed ${MAX_DETAIL_CHANGES} times. Ask the shop to change them.`,
        'too_many_changes',
      );
    }
    const changed = { ...order, details, detailChanges: order.detailChanges + Number(isByBuyer) };
    return {
      result: changed,
      changes: [
        { kind: 'order', order: changed },
        append({ type: 'order.updated', orderId: order.id, status: order.status }),
      ],
    };
  }
}

export class Cancel extends OrderCommand<OrderWithPayments> {
  protected decideOn(order: Order, rows: Rows): Decision<OrderWithPayments> | Refusal {
    if (order.status === 'cancelled') return withPayments(order, rows);
    if (order.status !== 'held') return wrongStatus(order, 'Only a held order can be cancelled.');
    const reason = this.actor === 'buyer' ? 'cancelled_by_buyer' : 'cancelled_by_admin';
    return withPayments(order, rows, [
      ...moveOrder(order, 'cancelled', rows.now, reason),
      ...closeSoon(rows.paymentsOf(order.id), rows.now),
    ]);
  }
}

/** Ends the hold if its time has come, and none of its payments may yet turn out to be paid. True if it did. */
export class Expire extends OrderCommand<boolean> {
  constructor(
    ref: OrderRef,
    readonly grace: Grace,
  ) {
    super(ref, 'system');
  }

  protected decideOn(order: Order, rows: Rows): Decision<boolean> {
    const { now } = rows;
    const endsAt = holdEndOf(order, now);
    if (order.status !== 'held' || endsAt > now) return unchanged(false);
    const mustWait = rows.paymentsOf(order.id).some((payment) => isWorthWaitingFor(payment, endsAt, this.grace, now));
    return mustWait ? unchanged(false) : { result: true, changes: moveOrder(order, 'expired', now) };
  }
}
