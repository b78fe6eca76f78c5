import type * as contract from '../../contract/types.js';
import { shownStatus } from '../../domain/destination.js';
import type { FeedEvent } from '../../domain/event.js';
import type { DestinationWithLag } from '../../events/events.js';
import { viewTime } from './common.js';
import { viewAdminRefund, viewOrder, viewPayment } from './order.js';
import { viewAdminSale } from './sale.js';

function viewData({ subject, saleId, at }: FeedEvent): contract.Event['data'] {
  if ('order' in subject) return viewOrder(subject.order);
  if ('payment' in subject) return viewPayment(subject.payment);
  if ('refund' in subject) return viewAdminRefund(subject.refund);
  if ('wish' in subject) return { saleId, ...subject.wish };
  return { ...viewAdminSale(subject.sale, at), ...subject.change };
}

export function viewEvent(event: FeedEvent): contract.Event {
  const { id, type, saleId, seq, at, actor } = event;
  // The feed gives each type its own kind of subject.
  return { id, type, saleId, seq, at: viewTime(at), actor, data: viewData(event) } as contract.Event;
}

export function viewDestination(destination: DestinationWithLag): contract.Destination {
  const { id, url, types, lag, failingSince, lastError } = destination;
  return {
    id,
    url,
    types,
    lag,
    status: shownStatus(destination),
    failingSince: viewTime(failingSince),
    retryAt: viewTime(destination.retryAt),
    lastError: lastError && { ...lastError, at: viewTime(lastError.at) },
    createdAt: viewTime(destination.createdAt),
  };
}
