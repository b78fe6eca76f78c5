import { allOf, type Order, type OwnPlace } from '../../src/client/index.js';
import { usePolled } from '../common/poll.js';
import { OutOfDate, Waiting } from './notices.js';
import { StatusTag } from './order-card.js';
import { Heading, Link } from './router.js';
import { Countdown } from './sale-parts.js';
import type { Buyer } from './session.js';
import { isInLine, pauseFor } from './use-standing.js';
import { dateTime, price, t } from './words.js';

/** Newest first. A place that has been served is there as its order. */
async function readAll({ client }: Buyer) {
  const places = await allOf(client.listOwnPlaces, {});
  const orders = await allOf(client.listOwnOrders, {});
  return {
    orders: orders.filter(({ status }) => status !== 'failed').reverse(),
    places: places.filter(({ status }) => status !== 'served' && status !== 'left').reverse(),
  };
}

function OrderItem({ order }: { order: Order }) {
  return (
    <Link to={`?sale=${order.saleId}`} class="card stack listed">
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
      {order.status === 'held' && <Countdown label={t.payWithin} to={Date.parse(order.expiresAt ?? '')} />}
    </Link>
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
