import type { Order } from '../../src/client/index.js';
import { TimeToPay } from './order-parts.js';
import { Link } from './router.js';
import { t } from './words.js';

/** The sale's page, with this order first. */
export const addressOf = ({ saleId, id }: Order) => `?sale=${saleId}&order=${id}`;
export const orderInAddress = () => new URLSearchParams(location.search).get('order');

/** Leads to an order that is shown on another sale's page. */
export function OrderLink({ order, owesDetails }: { order: Order; owesDetails?: boolean }) {
  return (
    <Link to={addressOf(order)} class={`card stack listed order ${order.status}`}>
      <strong>{(order.status === 'held' ? t.wonElsewhere : t.ownedElsewhere)(order.title)} ›</strong>
      <TimeToPay order={order} />
      {owesDetails && <span class="notice">{t.detailsOwed}</span>}
    </Link>
  );
}
