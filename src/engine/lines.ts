import { madeWith } from '../domain/commands/command.js';
import { JoinLine, LeaveLine } from '../domain/commands/lines.js';
import { digestKey } from '../domain/ids.js';
import type { JoinRequest, LineQuery, OwnPlace, Place } from '../domain/line.js';
import type { OrderStatus } from '../domain/order.js';
import type { Page } from '../domain/page.js';
import { NOT_IN_LINE, Refusal } from '../domain/refusal.js';
import { type Sale, unlessDeleted } from '../domain/sale.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { Parts } from './parts.js';
import type { PaymentRules } from './payment-rules.js';
import type { WriteRate } from './write-rate.js';

/** Waitlists and draws. They are decided in the ledger, and the gate sees only the orders that come of them. */
export class Lines {
  constructor(
    private readonly parts: Pick<Parts, 'ledger' | 'catalog'>,
    private readonly commits: CommitQueue,
    private readonly rate: WriteRate,
    private readonly paymentRules?: PaymentRules,
  ) {}

  async join(
    sale: Sale,
    request: JoinRequest,
    idempotencyKey?: string,
  ): Promise<{ place: OwnPlace; isNew: boolean } | Refusal> {
    const key = idempotencyKey === undefined ? null : digestKey(idempotencyKey);
    const joined =
      this.paymentRules?.refuseTotal(sale.terms, Math.min(request.quantity, sale.terms.limitPerBuyer)) ??
      (await this.rate.refuse(sale.id, request.buyerId)) ??
      (await this.commits.run(new JoinLine(sale.id, request, key)));
    if (joined instanceof Refusal) return joined;
    const { place, isNew } = joined;
    const position = place.status === 'waiting' ? joined.position : null;
    const own =
      position === undefined ? await this.get(sale, request.buyerId) : { ...place, saleId: sale.id, position };
    return own instanceof Refusal ? own : { place: own, isNew };
  }

  async get({ id }: Sale, buyerId: string): Promise<OwnPlace | Refusal> {
    const [place] = await this.parts.ledger.crowd.places.ask({ buyerId, saleIds: [id] }, 'in some sales');
    return place ?? NOT_IN_LINE;
  }

  async leave({ id }: Sale, buyerId: string): Promise<OwnPlace | Refusal> {
    const place = (await this.rate.refuse(id, buyerId)) ?? (await this.commits.run(new LeaveLine(id, buyerId)));
    return place instanceof Refusal ? place : { ...place, saleId: id, position: null };
  }

  /** An operator takes a buyer out. */
  async remove(saleId: string, buyerId: string, keyName: string | null): Promise<Place | Refusal> {
    const place = await this.commits.run(madeWith(keyName, new LeaveLine(saleId, buyerId, 'admin')));
    if (place === NOT_IN_LINE) return new Refusal('not_found', 'This buyer is not in the line.');
    if (!(place instanceof Refusal) || !place.reason) return place;
    const detail =
      place.reason === 'already_served'
        ? 'Their turn has come. Cancel their order instead.'
        : 'The draw is being held. Remove them once it is over.';
    return new Refusal(place.code, detail, place.reason);
  }

  /** By the order's id, for the places that have been served. */
  async orderStatuses(places: Place[]): Promise<Map<string, OrderStatus>> {
    const orders = await this.parts.ledger.read.orders.byClaim(places.flatMap(({ orderId }) => orderId ?? []));
    return new Map(Array.from(orders, ([id, { status }]) => [id, status]));
  }

  async list(saleId: string, query: LineQuery): Promise<Page<Place> | Refusal> {
    const { catalog, ledger } = this.parts;
    const sale = unlessDeleted(await catalog.find(saleId));
    return sale instanceof Refusal ? sale : ledger.crowd.linePage.ask({ ...query, saleId });
  }

  /** Takes these buyers out of every line that they are in. */
  async removeEverywhere(buyerIds: string[], keyName: string | null): Promise<void> {
    const places = await this.parts.ledger.blocked.linesOf(buyerIds);
    await Promise.all(
      places.map(({ saleId, buyerId }) => this.commits.run(madeWith(keyName, new LeaveLine(saleId, buyerId, 'admin')))),
    );
  }
}
