import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Order } from '../../src/client/index.js';
import { isLive } from '../../src/domain/order.js';
import type { Buyer } from './buyer.js';
import { useHost } from './host.js';
import { OrderCard } from './order-card.js';
import { OrderLink } from './order-link.js';
import type { Own } from './use-standing.js';
import { t } from './words.js';

/** The order to show first: the last one that came or was confirmed, or else the one that the address names. */
function useLeadingId(orders: Order[]): string | null {
  const leading = useRef(useHost().leadingOrderId());
  const before = useRef(orders);
  const isNews = ({ id, status }: Order) =>
    isLive(status) && !before.current.some((other) => other.id === id && other.status === status);
  if (before.current.length > 0) leading.current = orders.find(isNews)?.id ?? leading.current;
  before.current = orders;
  return leading.current;
}

/** What the buyer has here and in the sale's group. It heads the page, and comes into view when there is news. */
export function Yours({ buyer, own, children }: { buyer: Buyer; own: Own; children?: ComponentChildren }) {
  const { standing, place, error } = own;
  const { reveal } = useHost();
  const leadingId = useLeadingId(own.orders);
  const here = own.orders
    .filter(({ id, status, refunds }, i) => i === 0 || id === leadingId || isLive(status) || refunds.length > 0)
    .sort((a, b) => Number(b.id === leadingId) - Number(a.id === leadingId));
  const elsewhere = standing.orders.filter((order) => order.saleId !== standing.saleId && isLive(order.status));

  const element = useRef<HTMLDivElement>(null);
  const news = [...here, ...elsewhere].map(({ id, status }) => id + status).join() + (place?.status ?? '');
  const wasKnown = useRef(false);
  useLayoutEffect(() => {
    if (news !== '' && element.current) reveal(element.current, wasKnown.current);
    if (news !== '' && wasKnown.current) element.current?.focus({ preventScroll: true });
    wasKnown.current = own.isKnown;
  }, [news, own.isKnown]);

  return (
    <div ref={element} tabIndex={-1} class="yours stack">
      {!own.isKnown && !own.isLoading && error?.code !== 'not_found' && <p class="callout">{t.ownUnknown}</p>}
      {children}
      {here.map((order) => (
        <OrderCard key={order.id} order={order} buyer={buyer} own={own} />
      ))}
      {elsewhere.map((order) => (
        <OrderLink key={order.id} order={order} />
      ))}
    </div>
  );
}
