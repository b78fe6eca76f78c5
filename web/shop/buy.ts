import { newKey } from '../common/forms.js';
import type { Order, Sale } from '../common/views.js';
import { asBuyer, codeOf, Problem } from './api.js';
import { serverNow } from './clock.js';
import { readNote, writeNote } from './session.js';

/** How long one click is pursued, also over a reload. */
export const PATIENCE_MS = 120_000;
const PASSING = ['offline', 'unavailable', 'rate_limited', 'internal_error'];
/** How far ahead of the server this page's clock may be. */
const EARLY_MS = 3000;

/**
 * One click is one purchase: every try carries the same key. The key is kept until a final answer, so a reload or
 * another click after a dropped connection cannot buy twice.
 */
export async function buy(sale: Sale, quantity: number, onRetry: () => void): Promise<Order> {
  const earlier = readNote(sale.id).click;
  const click = { key: newKey(), quantity, ...earlier, at: serverNow() };
  writeNote(sale.id, { click });
  const headers = { 'idempotency-key': click.key, prefer: 'wait=10' };

  for (let tries = 0; ; tries++) {
    let retryAfterMs = 0;
    try {
      const order = await asBuyer<Order>(
        'POST',
        `/sales/${sale.id}/orders`,
        { quantity: click.quantity, unitAmount: sale.price.amount },
        headers,
      );
      if (order.status !== 'queued') {
        writeNote(sale.id, { click: undefined, hasOrders: true });
        return order;
      }
    } catch (error) {
      const code = codeOf(error);
      const isEarly = code === 'not_started' && Math.abs(serverNow() - Date.parse(sale.startsAt)) < EARLY_MS;
      if (!isEarly && !PASSING.includes(code)) {
        // A token that expired between two tries says nothing about the first.
        if (code !== 'unauthorized' || (tries === 0 && !earlier)) writeNote(sale.id, { click: undefined });
        throw error;
      }
      if (!isEarly) onRetry();
      retryAfterMs = (error as Problem).retryAfterMs ?? 0;
    }
    if (serverNow() - click.at > PATIENCE_MS) throw new Problem('undecided');
    const backoffMs = Math.min(250 * 2 ** tries, 8000) * (0.5 + Math.random());
    await new Promise((resolve) => setTimeout(resolve, retryAfterMs + backoffMs));
  }
}
