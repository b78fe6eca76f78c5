import { useEffect, useRef, useState } from 'preact/hooks';
import type { Order, WayToPay } from '../../src/client/index.js';
import { PATIENTLY } from './api.js';
import type { Buyer } from './buyer.js';
import { loadExtras, useHost } from './host.js';
import type { Own } from './use-standing.js';
import { payInWeChat } from './wechat.js';
import { t } from './words.js';

/** Takes the buyer to a provider, however long the queue for it is. Leaving the page or cancelling ends that. */
export function usePaying(order: Order, buyer: Buyer, own: Own) {
  const host = useHost();
  const [qr, setQr] = useState<{ way: WayToPay; modules: boolean[][] }>();
  const asking = useRef<AbortController>(undefined);
  const stop = () => asking.current?.abort();
  useEffect(() => stop, [order.status]);

  /** `prepare` goes first. Gives what to tell the buyer, if anything. */
  async function pay(provider: string, prepare: () => Promise<void>): Promise<string | undefined> {
    asking.current = new AbortController();
    const { signal } = asking.current;
    await prepare();
    const returnUrl = host.returnUrlOf(order);
    let retries = 0;
    const way = await buyer.client.pay(
      { saleId: order.saleId, orderId: order.id, provider, returnUrl },
      // The order then says that the buyer is waiting.
      { ...PATIENTLY, signal, onRetry: () => retries++ === 0 && own.reload() },
    );
    if (signal.aborted) return undefined;
    if (way.type === 'redirect') location.assign(way.url);
    else own.reload();
    if (way.type === 'qr')
      setQr({ way, modules: (await loadExtras(host)).encodeQr(way.url, { ecc: 'M', border: 4 }).data });
    return way.type === 'jsapi' ? t.inWeChat[await payInWeChat(way)] : undefined;
  }

  return { pay, stop, qr, closeQr: () => setQr(undefined) };
}
