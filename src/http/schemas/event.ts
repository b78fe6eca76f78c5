import Type, { type Static } from 'typebox';
import { shownStatus } from '../../domain/destination.js';
import { EVENT_TYPES, type FeedEvent } from '../../domain/event.js';
import type { Standing } from '../../events/events.js';
import type { EventView } from '../../events/sink.js';
import { JsonObject, Nullable, Slug, Time, viewTime } from './common.js';
import { viewOrder, viewPayment } from './order.js';
import { viewAdminSale } from './sale.js';

export const EventType = Type.Enum(EVENT_TYPES, { type: 'string' });
export const EventId = Type.String({
  pattern: '^(0|[0-9A-Z]{16}-\\d{1,15})$',
  description: 'The id of an event, or 0 for the start.',
});

export const Event = Type.Object({
  id: Type.String({ description: 'The same in every delivery' }),
  type: EventType,
  saleId: Slug,
  seq: Type.Integer({ description: "Its number among the sale's events, with no gaps" }),
  at: Time,
  actor: Type.String(),
  data: JsonObject('The sale, order or payment'),
});

export const DestinationView = Type.Object({
  id: Type.String(),
  url: Type.String(),
  types: Nullable(Type.Array(EventType)),
  status: Type.Enum(['active', 'failing', 'paused', 'disabled'], { type: 'string' }),
  lag: Type.Integer({ description: 'Events of the feed that it has not got to yet' }),
  failingSince: Nullable(Time),
  retryAt: Nullable(Time),
  lastError: Nullable(Type.Object({ at: Time, message: Type.String() })),
  createdAt: Time,
});

export function viewEvent({ id, type, saleId, seq, at, actor, subject }: FeedEvent): EventView {
  let data: object;
  if ('order' in subject) data = viewOrder(subject.order);
  else if ('wish' in subject) data = { saleId, ...subject.wish };
  else
    data =
      'payment' in subject ? viewPayment(subject.payment) : { ...viewAdminSale(subject.sale, at), ...subject.change };
  return { id, type, saleId, seq, at: viewTime(at), actor, data };
}

export function viewDestination(destination: Standing): Static<typeof DestinationView> {
  const { id, url, types, lag, failingSince, lastError } = destination;
  return {
    ...{ id, url, types, lag },
    status: shownStatus(destination),
    failingSince: viewTime(failingSince),
    retryAt: viewTime(destination.retryAt),
    lastError: lastError && { ...lastError, at: viewTime(lastError.at) },
    createdAt: viewTime(destination.createdAt),
  };
}
