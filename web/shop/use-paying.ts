import { useEffect, useRef, useState } from 'preact/hooks';
import type { Order, WayToPay } from '../../src/client/index.js';
import { PATIENTLY } from './api.js';
import { addressOf } from './order-link.js';
import type { Buyer } from './session.js';
import type { Own } from './use-standing.js';
import { payInWeChat } from './wechat.js';
import { t } from './words.js';

/** Takes the buyer to a provider, however long the queue for it is. Leaving the page or cancelling ends that. */
export function usePaying(order: Order, buyer: Buyer, own: Own) {
  const [qr, setQr] = useState<WayToPay>();
  const wish = useRef<AbortController>(undefined);
  const stop = () => wish.current?.abort();
  useEffect(() => stop, [order.status]);

  /** `prepare` goes first. Gives what to tell the buyer, if anything. */
  async function pay(provider: string, prepare: () => Promise<void>): Promise<string | undefined> {
    wish.current = new AbortController();
    const { signal } = wish.current;
    await prepare();
    const returnUrl = location.origin + location.pathname + addressOf(order);
    let retries = 0;
    const way = await buyer.client.pay(
      { saleId: order.saleId, orderId: order.id, provider, returnUrl },
      // The order then says that the buyer is waiting.
      { ...PATIENTLY, signal, onRetry: () => retries++ === 0 && own.reload() },
    );
    if (signal.aborted) return undefined;
    if (way.type === 'redirect') location.assign(way.url);
    else own.reload();
    if (way.type === 'qr') setQr(way);
    return way.type === 'jsapi' ? t.inWeChat[await payInWeChat(way)] : undefined;
  }

  return { pay, stop, qr, closeQr: () => setQr(undefined) };
}
