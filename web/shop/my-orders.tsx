import { allOf, type OwnPlace } from '../../src/client/index.js';
import { usePolled } from '../common/poll.js';
import type { Buyer } from './buyer.js';
import { OutOfDate, Waiting } from './callouts.js';
import { useHost } from './host.js';
import { Refunds, StatusTag, TimeToPay } from './order-parts.js';
import { type ListedOrder, readOwnOrders } from './own-orders.js';
import { t } from './page-words.js';
import { Heading, Link } from './router.js';
import { isInLine, pauseFor } from './use-standing.js';
import { dateTime, price } from './words.js';

/** Newest first. A place that has been served is there as its order. */
async function readAll(buyer: Buyer) {
  const places = await allOf(buyer.client.listOwnPlaces, {});
  return {
    orders: await readOwnOrders(buyer),
    places: places.filter(({ status }) => status !== 'served' && status !== 'left').reverse(),
  };
}

function OrderItem({ order }: { order: ListedOrder }) {
  const { SaleLink } = useHost();
  return (
    <SaleLink saleId={order.saleId} orderId={order.id} class="card stack listed">
      <span class="row spread">
        <strong>
          {order.title} × {order.quantity}
        </strong>
        <StatusTag order={order} />
      </span>
      <span class="row spread">
        <span class="muted small">
          {dateTime(Date.parse(order.createdAt))} · {order.id}
        </span>
        <strong>{price(order.total)}</strong>
      </span>
      <TimeToPay order={order} />
      {order.owesDetails && <span class="callout">{t.detailsOwed}</span>}
      <Refunds order={order} />
    </SaleLink>
  );
}

function PlaceItem({ place }: { place: OwnPlace }) {
  const { position, ticket } = place;
  const facts = [position && t.waiting(position), ticket && t.ticket(ticket)];
  return (
    <Link to={`?sale=${place.saleId}`} class="card stack listed">
      <span class="row spread">
        <strong>
          {place.title} × {place.quantity}
        </strong>
        <span class={`tag ${isInLine(place) ? 'good' : ''}`}>{t.places[place.status]}</span>
      </span>
      <span class="muted small">{facts.filter(Boolean).join(' ') || dateTime(Date.parse(place.joinedAt))}</span>
    </Link>
  );
}

function Lists({ buyer }: { buyer: Buyer }) {
  const { data, error } = usePolled(() => readAll(buyer), [], pauseFor);
  if (!data) return <Waiting error={error} />;
  const { orders, places } = data;
  return (
    <>
      {orders.length + places.length === 0 && <p class="empty">{t.noOrders}</p>}
      {orders.map((order) => (
        <OrderItem key={order.id} order={order} />
      ))}
      {places.length > 0 && <h2>{t.myPlaces}</h2>}
      {places.map((place) => (
        <PlaceItem key={place.saleId} place={place} />
      ))}
      <OutOfDate error={error} />
    </>
  );
}

/** Key it by the buyer. */
export function MyOrders({ buyer }: { buyer: Buyer | undefined }) {
  return (
    <div class="narrow stack">
      <Heading>{t.myOrders}</Heading>
      {buyer ? <Lists buyer={buyer} /> : <p class="empty">{t.signInFirst}</p>}
    </div>
  );
}
