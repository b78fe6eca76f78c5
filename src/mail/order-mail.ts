import { nextRetry } from '../domain/backoff.js';
import { type Contact, MAIL_LIFE_MS } from '../domain/email.js';
import type { Order } from '../domain/order.js';
import { holdEndOf } from '../domain/turn.js';
import type { Engine } from '../engine/engine.js';
import type { MailRow } from '../ledger/feed/outbox.js';
import { letterOf, timeIn, WORDS } from './letters.js';
import type { Mailer } from './mailer.js';
import type { Letter, MailError } from './transport.js';

export const ORDER_MAIL_PAUSE_MS = 500;
/** A buyer whom a line has served has a deadline, so that mail goes first. */
const KINDS: MailRow['kind'][] = ['served', 'confirmed', 'refunded'];
const AT_ONCE = 200;
/** A letter that starts within the first is over within the second. */
const START_MS = 15_000;
const LEASE_MS = 60_000;

/** Null if it is done with. While the server is away, a mail stays as due as it was. */
function nextTry({ created_at: createdAt }: MailRow, error: MailError | undefined, now: number): number | null {
  if (error?.trouble === 'server') return createdAt;
  return error?.trouble === 'letter' && now < createdAt + MAIL_LIFE_MS ? nextRetry(createdAt, now) : null;
}

/** Sends what is in the outbox, as its order stands now. */
export class OrderMail {
  constructor(
    private readonly parts: Pick<Engine, 'ledger' | 'branding'>,
    private readonly mailer: Mailer,
    /** Where buyers reach this server. */
    private readonly baseUrl: string,
  ) {}

  /** True if there may be more to send. */
  async pass(): Promise<boolean> {
    for (const kind of KINDS) {
      const { items, now } = await this.parts.ledger.outbox.take(kind, AT_ONCE, LEASE_MS);
      if (items.length > 0) return this.#send(items, now);
    }
    return false;
  }

  /** False if the server is away. */
  async #send(rows: MailRow[], now: number): Promise<boolean> {
    const { read, contacts, outbox } = this.parts.ledger;
    const byId = await read.orders.byClaim(rows.map((row) => row.order_id));
    const orders = [...byId.values()];
    const found = await contacts.of(orders);
    const contactOf = new Map(orders.map(({ id }, i) => [id, found[i]]));
    const errors = await Promise.all(
      rows.map((row) => {
        const [order, contact] = [byId.get(row.order_id), contactOf.get(row.order_id)];
        const letter = order && contact && this.#letterFor(row, order, contact, now);
        return letter && this.mailer.send(letter, START_MS);
      }),
    );
    const tries = rows.map((row, i) => ({ id: row.id, at: nextTry(row, errors[i], now) }));
    await outbox.remove(tries.filter(({ at }) => at === null).map(({ id }) => id));
    await outbox.putOff(tries.flatMap(({ id, at }) => (at === null ? [] : { id, check_at: at })));
    return !errors.some((error) => error?.trouble === 'server');
  }

  /** Undefined if it would no longer be true. */
  #letterFor(
    { id, kind, refund_id: refundId }: MailRow,
    order: Order,
    contact: Contact,
    now: number,
  ): Letter | undefined {
    const brand = this.parts.branding.current;
    const words = WORDS[contact.language];
    const link = `${this.baseUrl}/?sale=${order.saleId}&order=${order.id}`;
    if (kind === 'served') {
      const endsAt = holdEndOf(order, now);
      if (order.status !== 'held' || endsAt <= now) return undefined;
      return letterOf(id, contact, words.served(order, timeIn(endsAt, brand, contact.language), link), brand);
    }
    if (kind === 'confirmed')
      return order.status === 'confirmed' ? letterOf(id, contact, words.confirmed(order, link), brand) : undefined;
    const refund = order.refunds?.find((one) => one.id === refundId);
    if (refund?.status !== 'done') return undefined;
    const wordsFor = refund.reason === 'order_refunded' ? words.refunded : words.returned;
    return letterOf(id, contact, wordsFor(order, refund.amount, link), brand);
  }
}
