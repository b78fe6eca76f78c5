import type { Order } from '../../src/client/index.js';
import { Link } from './router.js';
import { Countdown } from './sale-parts.js';
import { t } from './words.js';

/** Leads to an order that is shown on another sale's page. */
export function OrderLink({ order }: { order: Order }) {
  const isHeld = order.status === 'held';
  return (
    <Link to={`?sale=${order.saleId}`} class={`card stack listed order ${order.status}`}>
      <strong>{(isHeld ? t.wonElsewhere : t.ownedElsewhere)(order.title)} ›</strong>
      {isHeld && <Countdown label={t.payWithin} to={Date.parse(order.expiresAt ?? '')} />}
    </Link>
  );
}
