import type { History, Span } from '../history.js';
import type { Complain, Facts } from './facts.js';

/** How long after a fault a connection may still be coming back. */
const AFTERMATH_MS = 1000;

/**
 * The faults that keep word of a payment from us. A provider that is silent for the whole of the grace cannot be waited
 * for. The shop's call cannot be while it sits unread before a frozen instance, or while that cannot reach Redis.
 */
const EXCUSES = {
  provider: ({ name }: { name: string }) => name === 'provider deaf or down',
  shop: ({ hits }: { hits: string }) => hits === 'api' || hits === 'redis',
};

export const overlaps = (fault: Span, { from, to }: Span) => fault.from < to && from < fault.to + AFTERMATH_MS;

/** Paid in time means sold: the hold of such an order never ends, however late its money is stored. */
export function checkHolds(history: History, { events }: Facts, complain: Complain): void {
  const expiries = events.filter(({ type }) => type === 'order.expired');
  const expiredAt = new Map(expiries.map(({ data, at }) => [data.id, Date.parse(at) - performance.timeOrigin]));
  for (const { orderId, by, at: from } of history.paidInTime) {
    const span = { from, to: expiredAt.get(orderId) ?? Number.NaN };
    if (!expiredAt.has(orderId) || (history.undone && overlaps(history.undone, span))) continue;
    if (!history.faults.some((fault) => EXCUSES[by](fault) && overlaps(fault, span))) {
      complain(`paid in time: order ${orderId} was paid to the ${by} within its hold, and expired`);
    }
  }
}
