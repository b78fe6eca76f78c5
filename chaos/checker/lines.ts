import { createHash } from 'node:crypto';
import type { Json } from '../../test/support/client.js';
import type { History } from '../history.js';
import type { Complain, Facts } from './facts.js';

const sha = (text: string) => createHash('sha256').update(text).digest('hex');

function checkDraw(saleId: string, seed: string, places: Json[], commitment: string, complain: Complain): void {
  const entries = places.filter(({ ticket }) => ticket !== null);
  const digest = sha(
    entries
      .toSorted((a, b) => a.ticket - b.ticket)
      .map(({ ticket, quantity }) => `${ticket}x${quantity}`)
      .join(),
  );
  const ranks = entries.map(({ ticket }) => sha(`${seed}:${digest}:${ticket}`));
  if (sha(seed) !== commitment || ranks.join() !== ranks.toSorted().join())
    complain(`draw: the order of ${saleId} is not that of its seed`);
}

/** Lines are served in order, before anyone else, and nobody drops out of one. */
export function checkLines(history: History, facts: Facts, complain: Complain): void {
  for (const sale of facts.sales) {
    const places = facts.line.filter((row) => row.sale_id === sale.id).sort((a, b) => a.place - b.place);
    const events = facts.events.filter(({ saleId }) => saleId === sale.id);
    const served = events.filter(({ type }) => type === 'line.served').map(({ data }) => data.id);
    if (served.join() !== places.flatMap((row) => row.order_id ?? []).join())
      complain(`line: ${sale.id} was not served in order`);
    if (places.some(({ status }) => status === 'waiting') && sale.held + sale.sold < sale.stock)
      complain(`stranded: ${sale.id} has free units and buyers waiting`);

    let waiting = 0;
    for (const { type, actor, id } of events.filter((event) => /^(line\.|order\.held)/.test(event.type))) {
      if (type !== 'order.held') waiting += type === 'line.joined' ? 1 : -1;
      else if (actor === 'buyer' && waiting > 0)
        complain(`line: the order of event ${id} went ahead of ${waiting} buyers`);
    }
    const { draw } = JSON.parse(sale.line);
    if (draw) checkDraw(sale.id, draw.seed, places, events[0].data.draw.commitment, complain);
  }
  const joined = new Set(
    facts.events.filter(({ type }) => type === 'line.joined').map(({ saleId, data }) => `${saleId} ${data.buyerId}`),
  );
  for (const { saleId, buyerId } of history.joins.filter((told) => history.stands(told))) {
    if (!joined.has(`${saleId} ${buyerId}`))
      complain(`line: ${buyerId} was told of a place in ${saleId}, and has none`);
  }
}
