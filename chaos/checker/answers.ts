import type { History } from '../history.js';
import type { Complain, Facts } from './facts.js';

/** Yes means yes, and a retry is the same purchase. */
export function checkAnswers(history: History, facts: Facts, complain: Complain): void {
  const orders = new Map(facts.orders.map((order) => [order.id, order]));
  const firstByKey = new Map<string, History['yeses'][number]>();
  for (const yes of history.yeses.filter((told) => history.stands(told))) {
    const { orderId, buyerId, quantity, key } = yes;
    const order = orders.get(orderId);
    if (!order || order.status === 'failed')
      complain(`lost yes: ${buyerId} was told of order ${orderId}, which is ${order?.status ?? 'missing'}`);
    else if (order.buyer_id !== buyerId || order.quantity !== quantity)
      complain(`wrong order: ${buyerId} was given ${orderId}`);
    if (!key) continue;
    const first = firstByKey.get(key) ?? yes;
    firstByKey.set(key, first);
    if (first.orderId !== orderId) complain(`second purchase: one key got ${first.orderId} and ${orderId}`);
  }
  for (const { key, code, from } of history.noes) {
    const yes = firstByKey.get(key);
    if (yes && from > yes.to) complain(`retry refused: the key of order ${yes.orderId} was later told ${code}`);
  }
  for (const { orderId } of history.cancels.filter((told) => history.stands(told))) {
    if (orders.get(orderId)?.status !== 'cancelled')
      complain(`lost cancel: order ${orderId} is ${orders.get(orderId)?.status}`);
  }
  for (const oddity of history.oddities) complain(`odd answer: ${oddity}`);
}
