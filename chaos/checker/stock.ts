import type { Json } from '../../test/support/client.js';
import type { History, SalePlan } from '../history.js';
import { type Complain, type Facts, isLive, unitsOf } from './facts.js';

/** How each event moves the units of live orders. */
function moves(events: Json[]): (Json & { units: number })[] {
  const live = new Map<string, number>();
  return events.map((event) => {
    if (!event.type.startsWith('order.')) return { ...event, units: 0 };
    const { id, quantity, refundedQuantity } = event.data;
    const [before, after] = [live.get(id) ?? 0, isLive(event.data) ? quantity - refundedQuantity : 0];
    live.set(id, after);
    return { ...event, units: after - before };
  });
}

function checkLimit(name: string, limit: number, events: Json[], complain: Complain): void {
  const units = new Map<string, number>();
  for (const { data, units: moved, id } of events.filter((event) => event.units !== 0)) {
    units.set(data.buyerId, (units.get(data.buyerId) ?? 0) + moved);
    if ((units.get(data.buyerId) ?? 0) > limit) complain(`over the limit: ${data.buyerId} in ${name}, at event ${id}`);
  }
}

function checkSale(plan: SalePlan, history: History, facts: Facts, complain: Complain): void {
  const sale = facts.sales.find(({ id }) => id === plan.id);
  const orders = facts.orders.filter((order) => order.sale_id === plan.id);
  const events = moves(facts.events.filter(({ saleId }) => saleId === plan.id));
  const [held, sold] = ['held', 'confirmed'].map((status) =>
    unitsOf(orders.filter((order) => order.status === status)),
  ) as [number, number];
  if (held + sold > sale.stock)
    complain(`oversold: ${plan.id} has ${held + sold} units in orders and a stock of ${sale.stock}`);
  if (held !== sale.held || sold !== sale.sold)
    complain(`miscounted: ${plan.id} says ${sale.held} held and ${sale.sold} sold, its orders ${held} and ${sold}`);
  if (events.length !== sale.seq || events.some(({ seq }, i) => seq !== i + 1))
    complain(`feed: the events of ${plan.id} are not 1 to ${sale.seq} in order`);

  let [stock, taken, byOperator] = [plan.stock, 0, 0];
  for (const { type, data, units, id } of events) {
    if (type === 'sale.stock_changed') stock += data.delta;
    if (type === 'sale.stock_changed' && data.note === null) byOperator += data.delta;
    taken += units;
    if (taken > stock) complain(`oversold: ${plan.id} had ${taken} of ${stock} units in orders at event ${id}`);
  }
  if (stock !== sale.stock || taken !== held + sold)
    complain(`feed: it adds up to ${taken} of ${stock} units for ${plan.id}`);
  const asked = history.stockChanges.reduce((sum, { saleId, delta }) => sum + (saleId === plan.id ? delta : 0), 0);
  if (!history.undone && asked !== byOperator)
    complain(`stock: the operator moved ${plan.id} by ${asked}, and the ledger by ${byOperator}`);
  checkLimit(plan.id, plan.limitPerBuyer, events, complain);

  const lastStatus = new Map(
    events.filter(({ type }) => type.startsWith('order.')).map(({ data }) => [data.id, data.status]),
  );
  for (const { id, status } of orders)
    if ((lastStatus.get(id) ?? 'failed') !== status)
      complain(`feed: order ${id} is ${status}, and its events say otherwise`);
}

/** Never oversold and never over a limit, at any event. */
export function checkStock(history: History, facts: Facts, complain: Complain): void {
  for (const plan of history.sales) checkSale(plan, history, facts, complain);
  const grouped = history.sales.filter(({ groupId }) => groupId).map(({ id }) => id);
  // Only the time orders events of different sales. Within a millisecond, units are taken to have been freed first.
  const events = moves(facts.events.filter(({ saleId }) => grouped.includes(saleId))).sort(
    (a, b) => a.at.localeCompare(b.at) || a.units - b.units,
  );
  checkLimit('the group', history.groupLimit, events, complain);

  const ids = (list: Json[]) => list.map(({ id }) => id).join();
  if (!history.undone && !ids(facts.events).startsWith(ids(history.polled)))
    complain('feed: a poller saw other events than are there now');
}
