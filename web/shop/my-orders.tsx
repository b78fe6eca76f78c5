import { useState } from 'preact/hooks';
import { usePoll } from '../common/poll.js';
import { useStore } from '../common/store.js';
import type { Order } from '../common/views.js';
import { codeOf } from './api.js';
import { StatusTag } from './order-card.js';
import { fetchOrders } from './own-orders.js';
import { Heading, Link } from './router.js';
import { session, writeNote } from './session.js';
import { dateTime, price, problemText, t } from './words.js';

export function MyOrders() {
  const buyer = useStore(session);
  const [orders, setOrders] = useState<Order[]>();
  const [problem, setProblem] = useState('');

  async function load() {
    const found = await fetchOrders('/orders');
    for (const { saleId } of found) writeNote(saleId, { hasOrders: true });
    setOrders(found);
  }
  const isSettled = orders?.every(({ status }) => status !== 'held');
  usePoll(async () => buyer && load().catch((error) => setProblem(codeOf(error))), isSettled ? null : 5000, [buyer]);

  const waiting = problem ? problemText(problem) : t.loading;
  return (
    <div class="narrow stack">
      <Heading>{t.myOrders}</Heading>
      {!(buyer && orders?.length) && <p class="empty">{buyer ? (orders ? t.noOrders : waiting) : t.signInFirst}</p>}
      {buyer &&
        orders?.map((order) => (
          <Link key={order.id} to={`?sale=${order.saleId}`} class="card stack listed">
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
          </Link>
        ))}
    </div>
  );
}
