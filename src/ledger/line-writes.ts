import { newId } from '../domain/ids.js';
import {
  canServe,
  isDealing,
  isInLine,
  MAX_JOINS_A_BUYER,
  type Place,
  refuseJoining,
  UNDRAWN,
  type Wish,
} from '../domain/line.js';
import { Refusal } from '../domain/refusal.js';
import { availableOf, awaitsDraw } from '../domain/sale.js';
import type { Change } from './change.js';
import { Limits } from './limits.js';
import { insertPlaces, lineOf, placesOfBuyers, updatePlace } from './line-rows.js';
import { NewOrders } from './new-orders.js';
import { toPlace } from './tables.js';

/** More than this are left to the next transaction. Until then the ledger sells to nobody else. */
const MAX_TURNS = 1000;

export interface Joined {
  place: Place;
  isNew: boolean;
  /** Known without counting for someone who has just joined the end of a waitlist. */
  position?: number;
}

export async function joinLine(change: Change, wishes: Wish[]): Promise<(Joined | Refusal)[]> {
  const { dialect, tx, sale, now } = change;
  const buyerIds = wishes.map(({ buyerId }) => buyerId);
  const known = await placesOfBuyers(dialect, tx, sale.id, buyerIds);
  const limits = await Limits.of(change, buyerIds);
  const added: Place[] = [];

  const answers = wishes.map(({ buyerId, quantity }): Joined | Refusal => {
    const earlier = known.get(buyerId) ?? [];
    const [latest] = earlier;
    if (latest && isInLine(latest)) return { place: latest, isNew: false };
    const refusal =
      refuseJoining(sale, now) ?? (quantity > limits.allowance(buyerId) ? new Refusal('limit_reached') : undefined);
    // The retry of a join that has been served meanwhile gets its order, and not a refusal.
    if (refusal && latest?.status === 'served' && limits.allowance(buyerId) < sale.terms.limitPerBuyer)
      return { place: latest, isNew: false };
    if (refusal) return refusal;
    if (earlier.length >= MAX_JOINS_A_BUYER)
      return new Refusal('limit_reached', `A buyer can join a line ${MAX_JOINS_A_BUYER} times.`);

    const number = ++sale.line.places;
    const standing = awaitsDraw(sale)
      ? ({ place: UNDRAWN + number, ticket: number, status: 'entered' } as const)
      : ({ place: number, ticket: null, status: 'waiting' } as const);
    const place = { buyerId, quantity, orderId: null, joinedAt: now, ...standing };
    sale.line.size++;
    change.append({ type: 'line.joined', buyerId, quantity });
    known.set(buyerId, [place, ...earlier]);
    added.push(place);
    return { place, isNew: true, position: sale.line.size };
  });
  await insertPlaces(change, added);
  return answers;
}

export async function leaveLine(change: Change, buyerId: string): Promise<Place | Refusal> {
  const { dialect, tx, sale } = change;
  const [latest] = (await placesOfBuyers(dialect, tx, sale.id, [buyerId])).get(buyerId) ?? [];
  if (!latest) return new Refusal('not_found', 'You are not in this line.');
  if (latest.status === 'served')
    return new Refusal('invalid_status', 'Your turn has come. Cancel the order if you do not want it.');
  if (!isInLine(latest)) return latest;
  if (isDealing(sale)) return new Refusal('draw_closed', 'The draw is being held. You can leave once it is over.');
  const left: Place = { ...latest, status: 'left' };
  await updatePlace(change, left);
  sale.line.size--;
  change.append({ type: 'line.left', buyerId, quantity: left.quantity });
  return left;
}

/**
 * Gives the available units to the front of the line. Someone who wants more than is free, or than their limit still
 * allows, gets what there is: holding units back for them would strand those, and passing them by would be unfair.
 */
export async function serveLine(change: Change): Promise<void> {
  const { tx, sale, now } = change;
  for (let turns = 0; turns < MAX_TURNS && canServe(sale, now); ) {
    // A few more than there are units, in case some have to be passed.
    const count = Math.min(availableOf(sale.counts) + 20, MAX_TURNS - turns);
    const front = (
      await lineOf(tx, sale.id).selectAll().where('status', '=', 'waiting').orderBy('place').limit(count).execute()
    ).map(toPlace);
    if (front.length === 0) return;
    const limits = await Limits.of(
      change,
      front.map(({ buyerId }) => buyerId),
    );
    const orders = new NewOrders(change);

    for (const place of front) {
      const { buyerId } = place;
      if (availableOf(sale.counts) === 0) break;
      const quantity = Math.min(place.quantity, limits.allowance(buyerId), availableOf(sale.counts));
      const order =
        quantity > 0 &&
        orders.place({ id: newId(now), buyerId, quantity, key: null, unitAmount: sale.terms.price.amount }, 'system');
      if (order) change.append({ type: 'line.served', orderId: order.id, status: order.status, actor: 'system' });
      else change.append({ type: 'line.passed', buyerId, quantity: place.quantity, actor: 'system' });
      await updatePlace(change, { ...place, status: order ? 'served' : 'passed', orderId: order ? order.id : null });
      sale.line.size--;
      turns++;
    }
    await orders.insert();
  }
}
