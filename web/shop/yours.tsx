import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isLive } from '../../src/domain/order.js';
import { OrderCard } from './order-card.js';
import { OrderLink } from './order-link.js';
import type { Buyer } from './session.js';
import type { Own } from './use-standing.js';
import { t } from './words.js';

/** What the buyer has here and in the sale's group. It heads the page, and comes into view when there is news. */
export function Yours({ buyer, own, children }: { buyer: Buyer; own: Own; children?: ComponentChildren }) {
  const { standing, place, error } = own;
  const here = own.orders.filter((order, i) => i === 0 || isLive(order.status));
  const elsewhere = standing.orders.filter((order) => order.saleId !== standing.saleId && isLive(order.status));

  const element = useRef<HTMLDivElement>(null);
  const news = [...here, ...elsewhere].map(({ id, status }) => id + status).join() + (place?.status ?? '');
  const wasKnown = useRef(false);
  useLayoutEffect(() => {
    if (news !== '') scrollTo(0, 0);
    if (news !== '' && wasKnown.current) element.current?.focus({ preventScroll: true });
    wasKnown.current = own.isKnown;
  }, [news, own.isKnown]);

  return (
    <div ref={element} tabIndex={-1} class="yours stack">
      {error && !own.isKnown && error.code !== 'not_found' && <p class="notice">{t.ownUnknown}</p>}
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
