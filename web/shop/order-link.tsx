import type { Order } from '../../src/client/index.js';
import { useHost } from './host.js';
import { TimeToPay } from './order-parts.js';
import { t } from './words.js';

/** Leads to an order that is shown on another sale's page. */
export function OrderLink({ order, owesDetails }: { order: Order; owesDetails?: boolean }) {
  const { SaleLink } = useHost();
  return (
    <SaleLink saleId={order.saleId} orderId={order.id} class={`card stack listed order ${order.status}`}>
      <strong>{(order.status === 'held' ? t.wonElsewhere : t.ownedElsewhere)(order.title)} ›</strong>
      <TimeToPay order={order} />
      {owesDetails && <span class="callout">{t.detailsOwed}</span>}
    </SaleLink>
  );
}
