import type { Event } from '../contract/types.js';
import { CONTACT_LAG_MS } from '../domain/email.js';
import type { EventType } from '../domain/event.js';
import type { Sink } from '../events/sink.js';
import type { MailRow, Outbox } from '../ledger/feed/outbox.js';

export const MAILED_EVENTS: EventType[] = ['line.served', 'order.confirmed', 'refund.done'];

function mailOf(event: Event): Pick<MailRow, 'kind' | 'order_id' | 'refund_id'> | undefined {
  if (event.type === 'refund.done') return { kind: 'refunded', order_id: event.data.orderId, refund_id: event.data.id };
  if (event.type === 'order.confirmed') return { kind: 'confirmed', order_id: event.data.id, refund_id: null };
  return event.type === 'line.served' && event.data.status === 'held'
    ? { kind: 'served', order_id: event.data.id, refund_id: null }
    : undefined;
}

/** Follows the feed as a webhook does, and only fills the outbox. So the mail server cannot hold it up. */
export class OutboxSink implements Sink {
  readonly batch = 500;

  constructor(private readonly outbox: Outbox) {}

  async send(events: Event[]): Promise<void> {
    const rows = events.flatMap((event) => {
      const [mail, at] = [mailOf(event), Date.parse(event.at)];
      return mail ? { id: event.id, ...mail, created_at: at, check_at: at + CONTACT_LAG_MS } : [];
    });
    if (rows.length > 0) await this.outbox.add(rows);
  }

  async close(): Promise<void> {}
}
