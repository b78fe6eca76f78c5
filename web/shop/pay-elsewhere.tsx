import type { Standing } from '../../src/client/index.js';
import type { Buyer } from './buyer.js';
import { useHost } from './host.js';
import { providerName, t } from './words.js';

/** Tells a buyer inside WeChat, before they win, that they will have to pay in another browser, and takes them there. */
export function PayElsewhere({ buyer, standing }: { buyer: Buyer; standing: Standing }) {
  const { GoElsewhere } = useHost();
  const { payWith, payElsewhereWith } = standing;
  if (payElsewhereWith.length === 0 || payWith.includes('wechat') || payWith.includes('shop')) return null;
  return (
    <section class="card stack">
      <p class="callout">{t.notInWeChat(payElsewhereWith.map(providerName))}</p>
      <GoElsewhere buyer={buyer} standing={standing} />
    </section>
  );
}
