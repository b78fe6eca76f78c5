import { BLOCKED_BUYERS, CODE, type History, type SalePlan } from '../history.js';
import type { Complain, Facts } from './facts.js';

function checkCode({ id }: SalePlan, history: History, facts: Facts, complain: Complain): void {
  const admitted = new Set(facts.codeUses.filter((use) => use.sale_id === id && use.code).map((use) => use.buyer_id));
  if (admitted.size > CODE.uses) complain(`code: it admitted ${admitted.size} buyers to ${id}`);
  for (const { buyerId } of history.passes.filter((pass) => pass.saleId === id && history.stands(pass)))
    if (!admitted.has(buyerId)) complain(`code: ${buyerId} has a pass for ${id}, and has used no code`);
  const told = new Set(history.passes.filter((pass) => pass.saleId === id).map(({ buyerId }) => buyerId));
  // The last buyers come after the sale has stopped needing a code.
  for (const order of facts.orders.filter((one) => one.sale_id === id && !one.buyer_id.startsWith('last-')))
    if (!told.has(order.buyer_id)) complain(`code: order ${order.id} was placed with no pass`);
}

function checkUnpaidHolds({ id, maxUnpaidHolds }: SalePlan, { events }: Facts, complain: Complain): void {
  const unpaid = new Map<string, Set<string>>();
  for (const { type, data } of events.filter((event) => event.saleId === id && event.type.startsWith('order.'))) {
    const own = unpaid.get(data.buyerId) ?? new Set();
    unpaid.set(data.buyerId, own);
    if (type === 'order.held' && own.size >= Number(maxUnpaidHolds))
      complain(`unpaid holds: ${data.buyerId} got order ${data.id} after ${own.size}`);
    if (data.status === 'expired' || data.reason === 'cancelled_by_buyer') own.add(data.id);
    else own.delete(data.id);
  }
}

/** Only those who may buy get an order, and what was erased stays so. */
export function checkBuyers(history: History, facts: Facts, complain: Complain): void {
  for (const row of [...facts.orders, ...facts.line])
    if (BLOCKED_BUYERS.includes(row.buyer_id)) complain(`blocked: ${row.buyer_id} took part in ${row.sale_id}`);
  for (const plan of history.sales) {
    if (plan.needsCode) checkCode(plan, history, facts, complain);
    if (plan.maxUnpaidHolds) checkUnpaidHolds(plan, facts, complain);
  }
  for (const { buyerId, from } of history.erasures.filter((told) => history.stands(told))) {
    for (const { id } of facts.orders.filter((order) => order.buyer_id === buyerId && order.details !== null))
      if (!history.detailWrites.some((write) => write.orderId === id && write.to > from))
        complain(`erasure: order ${id} still has the details of ${buyerId}`);
  }
}
