import type { Received } from '../../test/support/smtp.js';
import type { History } from '../history.js';
import type { Complain, Facts } from './facts.js';
import { overlaps } from './holds.js';

/** A buyer's address is stored just after their purchase, and these can lose it. */
const LOSES_ADDRESSES = ['api', 'sql', 'all'];

export interface OwedMail {
  orderId: string;
  to: string;
  /** How its subject begins. */
  subject: string;
}

/** For orders that are still confirmed, or were refunded. Mail outlasts an episode, so it is checked at the end of a run. */
export function mailOwed(history: History, { orders, refunds }: Facts): OwedMail[] {
  const faults = history.faults.filter(({ hits }) => LOSES_ADDRESSES.includes(hits));
  const withAddress = new Set(
    history.yeses
      .filter((yes) => history.stands(yes) && !history.erasedBuyers.has(yes.buyerId))
      .filter((yes) => !faults.some((fault) => overlaps(fault, { from: yes.from, to: yes.to + 1000 })))
      .map(({ orderId }) => orderId),
  );
  const refunded = new Set(
    refunds.filter(({ status, reason }) => status === 'done' && reason === 'order_refunded').map((row) => row.order_id),
  );
  return orders
    .filter(({ id }) => withAddress.has(id))
    .flatMap(({ id, status, buyer_id }) => {
      const subjects = [
        status === 'confirmed' ? 'Your order is confirmed' : [],
        refunded.has(id) ? 'Refund' : [],
      ].flat();
      return subjects.map((subject) => ({ orderId: id, to: `${buyer_id}@example.com`, subject }));
    });
}

/** No mail about an order is lost, and none goes to someone else. */
export function checkMail(owed: OwedMail[], received: Received[], complain: Complain): void {
  const byOrder = new Map<string, Received[]>();
  for (const mail of received) {
    const orderId = /&order=(\w+)/.exec(mail.text)?.[1] ?? '';
    byOrder.set(orderId, [...(byOrder.get(orderId) ?? []), mail]);
  }
  for (const { orderId, to, subject } of owed) {
    const mails = byOrder.get(orderId) ?? [];
    if (mails.some((mail) => mail.to !== to)) complain(`mail: one about order ${orderId} went to someone else`);
    if (!mails.some((mail) => mail.subject.startsWith(subject)))
      complain(`mail: "${subject}" never came for order ${orderId}`);
  }
}
