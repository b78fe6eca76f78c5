import { NOT_ELIGIBLE } from '../eligibility.js';
import {
  canServe,
  isDealing,
  isDrawDue,
  isInLine,
  type JoinRequest,
  MAX_JOINS_A_BUYER,
  type Place,
  refuseJoining,
  UNDRAWN,
} from '../line.js';
import { isAtUnpaidBound } from '../order.js';
import { NOT_IN_LINE, Refusal } from '../refusal.js';
import { availableOf, awaitsDraw, type Line, type Sale } from '../sale.js';
import { append, type Change, type Command, type Decision, type Needs, type Rows, unchanged } from './command.js';
import { allowanceOf, placeOrder } from './purchase.js';

const DEALT_AT_ONCE = 10_000;

export interface Joined {
  place: Place;
  isNew: boolean;
  /** Known without counting for someone who has just joined the end of a waitlist. */
  position?: number;
}

/** An instance's copy of the blocklist may be behind, and a line outlasts it. So lines ask the ledger. */
function refuseBuyer(rows: Rows, buyerId: string): Refusal | undefined {
  const { unpaidHolds } = rows.buyer(buyerId);
  if (rows.isBlocked(buyerId)) return NOT_ELIGIBLE.blocked;
  return isAtUnpaidBound(unpaidHolds, rows.sale) ? new Refusal('too_many_unpaid') : undefined;
}

export class JoinLine implements Command<Joined> {
  readonly actor = 'buyer';

  constructor(
    readonly saleId: string,
    readonly request: JoinRequest,
    readonly key: string | null = null,
  ) {}

  needs(needs: Needs): void {
    needs.placesOf(this.request.buyerId);
    needs.buyer(this.request.buyerId);
    needs.isBlocked(this.request.buyerId);
  }

  decide(rows: Rows): Decision<Joined> | Refusal {
    const { buyerId, quantity } = this.request;
    const { key } = this;
    const { sale, now } = rows;
    const earlier = rows.placesOf(buyerId);
    const [latest] = earlier;
    const isRepeat = key !== null && earlier.some((place) => place.key === key);
    if (latest && (isRepeat || isInLine(latest))) return unchanged({ place: latest, isNew: false });
    const allowance = allowanceOf(rows, buyerId);
    const refusal =
      refuseJoining(sale, now) ??
      refuseBuyer(rows, buyerId) ??
      (quantity > allowance ? new Refusal('limit_reached') : undefined);
    // Even without a key, the retry of a join that has been served meanwhile gets its order, and not a refusal.
    if (refusal && latest?.status === 'served' && allowance < sale.terms.limitPerBuyer) {
      return unchanged({ place: latest, isNew: false });
    }
    if (refusal) return refusal;
    if (earlier.length >= MAX_JOINS_A_BUYER) {
      return new Refusal('limit_reached', `A buyer can join a line ${MAX_JOINS_A_BUYER} times.`, 'too_many_joins');
    }

    const line = { ...sale.line, size: sale.line.size + 1, places: sale.line.places + 1 };
    const isEntry = awaitsDraw(sale);
    const place: Place = {
      place: isEntry ? UNDRAWN + line.places : line.places,
      ticket: isEntry ? line.places : null,
      buyerId,
      quantity,
      status: isEntry ? 'entered' : 'waiting',
      orderId: null,
      joinedAt: now,
      key,
    };
    return {
      result: { place, isNew: true, position: line.size },
      changes: [{ kind: 'place', place }, { kind: 'line', line }, append({ type: 'line.joined', buyerId, quantity })],
    };
  }
}

function takeOut(place: Place, line: Line): Change[] {
  return [
    { kind: 'place', place },
    { kind: 'line', line: { ...line, size: line.size - 1 } },
  ];
}

export class LeaveLine implements Command<Place> {
  constructor(
    readonly saleId: string,
    readonly buyerId: string,
    readonly actor: 'buyer' | 'admin' = 'buyer',
  ) {}

  needs(needs: Needs): void {
    needs.placesOf(this.buyerId);
  }

  decide(rows: Rows): Decision<Place> | Refusal {
    const { buyerId } = this;
    const [latest] = rows.placesOf(buyerId);
    if (!latest) return NOT_IN_LINE;
    if (latest.status === 'served') {
      return new Refusal(
        'invalid_status',
        'Your turn has come. Cancel the order if you do not want it.',
        'already_served',
      );
    }
    if (!isInLine(latest)) return unchanged(latest);
    if (isDealing(rows.sale)) {
      return new Refusal('draw_closed', 'The draw is being held. You can leave once it is over.', 'draw_under_way');
    }
    const left: Place = { ...latest, status: 'left' };
    return {
      result: left,
      changes: [...takeOut(left, rows.sale.line), append({ type: 'line.left', buyerId, quantity: left.quantity })],
    };
  }
}

/** The outcome of a draw, which follows from its seed and the entries that it had at `closedAt`. */
export interface Deal {
  closedAt: number;
  /** By ticket. */
  places: Int32Array;
}

/**
 * Takes a draw one step on, if it is due: closes its entries, deals some of them their places, or makes them a waitlist
 * like any other. Short steps leave the database to other sales, and any worker can take the next one.
 */
export class TendLine implements Command<Sale> {
  readonly actor = 'system';

  constructor(
    readonly saleId: string,
    readonly deal?: Deal,
  ) {}

  decide(rows: Rows): Decision<Sale> {
    return { result: rows.sale, changes: this.#step(rows) };
  }

  #step(rows: Rows): Change[] {
    const { sale, now } = rows;
    const { draw, size } = sale.line;
    if (!draw || !isDrawDue(sale, now)) return [];
    if (!isDealing(sale)) return [{ kind: 'line', line: { ...sale.line, draw: { ...draw, closedAt: now } } }];
    // A database that was restored may have closed again, on other entries.
    if (this.deal?.closedAt !== draw.closedAt) return [];

    const firstTicket = rows.firstUndealt();
    if (firstTicket !== undefined) {
      const places = [...this.deal.places.subarray(firstTicket, firstTicket + DEALT_AT_ONCE)];
      return [{ kind: 'deal', firstTicket, places }];
    }
    return [
      { kind: 'line', line: { size, places: size, draw: { ...draw, drawnAt: now, entrants: size } } },
      append({ type: 'sale.drawn', terms: sale.terms }),
    ];
  }
}

/**
 * Gives the front of the line its turn, if units are available. This follows every command. Someone who wants more than
 * is free, or than their limit still allows, gets what there is: holding units back for them would strand those, and
 * passing them by would be unfair.
 */
export function serveNext(rows: Rows): Change[] {
  const { sale, now } = rows;
  const front = canServe(sale, now) ? rows.firstWaiting() : undefined;
  if (!front) return [];
  const { buyerId } = front;
  if (refuseBuyer(rows, buyerId)) {
    return [
      ...takeOut({ ...front, status: 'left' }, sale.line),
      append({ type: 'line.left', buyerId, quantity: front.quantity, actor: 'system' }),
    ];
  }
  const quantity = Math.min(front.quantity, allowanceOf(rows, buyerId), availableOf(sale.counts));
  if (quantity <= 0) {
    return [
      ...takeOut({ ...front, status: 'passed' }, sale.line),
      append({ type: 'line.passed', buyerId, quantity: front.quantity, actor: 'system' }),
    ];
  }
  const claim = { id: rows.newId(), buyerId, quantity, key: null, unitAmount: sale.terms.price.amount };
  const { result: order, changes } = placeOrder(rows, claim, 'system');
  return [
    ...changes,
    ...takeOut({ ...front, status: 'served', orderId: order.id }, sale.line),
    append({ type: 'line.served', orderId: order.id, status: order.status, actor: 'system' }),
  ];
}
