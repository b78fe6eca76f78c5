import { useRef, useState } from 'preact/hooks';
import { usePoll } from '../common/poll.js';
import type { Order, Page } from '../common/views.js';
import { allPages, asBuyer } from './api.js';
import { serverNow } from './clock.js';
import { readNote, writeNote } from './session.js';

/** A late payment can still confirm an order for a while after it has expired. */
const LATE_MS = 120_000;

const isOpen = ({ status, expiresAt }: Order) =>
  status === 'held' ||
  status === 'queued' ||
  (status === 'expired' && serverNow() - Date.parse(expiresAt ?? '') < LATE_MS);

/** Newest first. */
export async function fetchOrders(path: string): Promise<Order[]> {
  const orders = await allPages<Order>(path, (page) => asBuyer<Page<Order>>('GET', page));
  return orders.filter(({ status }) => status !== 'failed').reverse();
}

/** The buyer's orders in a sale. Only a buyer who has some asks for them, so the crowd's refreshes reach no database. */
export function useOwnOrders(saleId: string, buyerId: string | undefined) {
  const [orders, setOrders] = useState<Order[]>();
  const changes = useRef(0);
  const hasOrders = buyerId !== undefined && readNote(saleId).hasOrders;

  async function refresh() {
    const before = changes.current;
    const found = await fetchOrders(`/sales/${saleId}/orders`);
    if (found.length > 0) writeNote(saleId, { hasOrders: true });
    // An answer that was on its way during a change of ours is older than that change.
    if (changes.current === before) setOrders(found);
  }
  usePoll(async () => hasOrders && refresh(), hasOrders && (orders?.some(isOpen) ?? true) ? 2000 : null, [hasOrders]);

  function put(order: Order) {
    changes.current++;
    setOrders((known = []) =>
      known.some(({ id }) => id === order.id)
        ? known.map((other) => (other.id === order.id ? order : other))
        : [order, ...known],
    );
  }
  return { orders: orders ?? [], put, refresh };
}
