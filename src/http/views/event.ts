import type * as contract from '../../contract/types.js';
import { shownStatus } from '../../domain/destination.js';
import type { FeedEvent } from '../../domain/event.js';
import type { DestinationWithLag } from '../../events/events.js';
import { viewTime } from './common.js';
import { viewAdminRefund, viewPayment, viewShopOrder } from './order.js';
import { viewAdminSale } from './sale.js';

/** The event's `saleId` stays the same when a deleted sale has to give up its id. */
function viewData({ subject, saleId, at }: FeedEvent): contract.Event['data'] {
  if ('order' in subject) return Object.assign(viewShopOrder(subject.order), { saleId });
  if ('payment' in subject) return Object.assign(viewPayment(subject.payment), { saleId });
  if ('refund' in subject) return Object.assign(viewAdminRefund(subject.refund), { saleId });
  if ('request' in subject) return { saleId, ...subject.request };
  return { ...viewAdminSale(subject.sale, at), id: saleId, ...subject.change };
}

export function viewEvent(event: FeedEvent): contract.Event {
  const { id, type, saleId, seq, at, actor, keyName, test } = event;
  // The feed gives each type its own kind of subject.
  return { id, type, saleId, seq, at: viewTime(at), actor, keyName, test, data: viewData(event) } as contract.Event;
}

export function viewDestination(destination: DestinationWithLag): contract.Destination {
  const { id, url, types, test, lag, failingSince, lastError } = destination;
  return {
    id,
    url,
    types,
    test,
    lag,
    status: shownStatus(destination),
    failingSince: viewTime(failingSince),
    retryAt: viewTime(destination.retryAt),
    lastError: lastError && { ...lastError, at: viewTime(lastError.at) },
    createdAt: viewTime(destination.createdAt),
  };
}
