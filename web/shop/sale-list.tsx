import { allOf, type Sale, type SaleState } from '../../src/client/index.js';
import { usePolled } from '../common/poll.js';
import { api } from './api.js';
import type { Buyer } from './buyer.js';
import { OutOfDate, Waiting } from './callouts.js';
import { OrderLink } from './order-link.js';
import { readOwnOrders } from './own-orders.js';
import { t } from './page-words.js';
import { Heading, Link } from './router.js';
import { Claimed, Countdown, Picture, Prices, stateAt } from './sale-parts.js';
import { useNow } from './use-now.js';
import { slotName } from './words.js';

const CURRENT: SaleState[] = ['scheduled', 'open', 'sold_out', 'paused'];
const ON_NOW = 0;

/** By the minute in which they start, earliest first. */
function slotsOf(sales: Sale[], now: number): [number, Sale[]][] {
  const slots = new Map<number, Sale[]>();
  for (const sale of sales.filter((other) => stateAt(other, now) !== 'ended')) {
    const startsAt = Date.parse(sale.startsAt);
    const slot = startsAt <= now ? ON_NOW : startsAt - (startsAt % 60_000);
    if (!slots.has(slot)) slots.set(slot, []);
    slots.get(slot)?.push(sale);
  }
  return [...slots].sort(([a], [b]) => a - b);
}

/** A group is one item, with its sales' counts together. It leads to one that can be bought, if there is one. */
function itemsOf(sales: Sale[], now: number): Sale[] {
  return sales.flatMap((sale) => {
    if (!sale.group) return sale;
    const members = sales.filter(({ groupId }) => groupId === sale.groupId);
    if (sale !== (members.find((member) => stateAt(member, now) === 'open') ?? members[0])) return [];
    const sum = (name: 'stock' | 'available') =>
      members.every(({ showStock }) => showStock)
        ? members.reduce((total, member) => total + (member[name] ?? 0), 0)
        : undefined;
    return { ...sale, title: sale.group.title, unit: null, stock: sum('stock'), available: sum('available') };
  });
}

function Tile({ sale, now }: { sale: Sale; now: number }) {
  const state = stateAt(sale, now);
  let label = state === 'open' && sale.price.amount === 0 ? t.claim : t.states[state];
  if (state === 'scheduled' && sale.draw) label = t.draw;
  return (
    <li>
      <Link to={`?sale=${sale.id}`} class="tile">
        <Picture sale={sale} lazy />
        <div class="about">
          <h3>{sale.title}</h3>
          {sale.unit && <p class="muted">{sale.unit}</p>}
          {state !== 'scheduled' && <Claimed sale={sale} />}
          <div class="row spread">
            <Prices sale={sale} />
            <span class={`pill ${state}`}>{label}</span>
          </div>
        </div>
      </Link>
    </li>
  );
}

/** To a winner, the list would otherwise say only that their sale is sold out. */
function OrdersToFinish({ buyer }: { buyer: Buyer }) {
  const { data: orders = [] } = usePolled(() => readOwnOrders(buyer), [], 15_000);
  return (
    <div class="yours stack">
      {orders
        .filter(({ status, owesDetails }) => status === 'held' || owesDetails)
        .map((order) => (
          <OrderLink key={order.id} order={order} owesDetails={order.owesDetails} />
        ))}
    </div>
  );
}

/** Key it by the buyer. */
export function SaleList({ buyer }: { buyer: Buyer | undefined }) {
  const { data: sales, error } = usePolled(() => allOf(api.listSales, { state: CURRENT }), [], 5000);
  const now = useNow();
  const slots = slotsOf(sales ?? [], now);
  const nameOf = (slot: number) => (slot === ON_NOW ? t.onNow : slotName(slot, now));

  return (
    <>
      <Heading unseen>{t.brand}</Heading>
      {buyer && <OrdersToFinish buyer={buyer} />}
      {sales ? <OutOfDate error={error} /> : <Waiting error={error} />}
      {sales && slots.length === 0 && <p class="empty">{t.noSales}</p>}
      {slots.length > 1 && (
        <nav class="slots" aria-label={t.allSales}>
          {slots.map(([slot]) => (
            <a key={slot} href={`#at-${slot}`} class={slot === ON_NOW ? 'live' : undefined}>
              {nameOf(slot)}
            </a>
          ))}
        </nav>
      )}
      {slots.map(([slot, inSlot]) => (
        <section key={slot} id={`at-${slot}`} class="slot">
          <div class="row spread">
            <h2>{nameOf(slot)}</h2>
            {slot !== ON_NOW && (
              <Countdown label={t.startsIn} to={Math.min(...inSlot.map(({ startsAt }) => Date.parse(startsAt)))} />
            )}
          </div>
          <ul class="tiles">
            {itemsOf(inSlot, now).map((sale) => (
              <Tile key={sale.id} sale={sale} now={now} />
            ))}
          </ul>
        </section>
      ))}
    </>
  );
}
