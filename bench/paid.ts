import { CONNECTIONS, check, type Plan } from './load.js';
import { printBesidePurchases, type Round } from './ratios.js';
import { sendPayingBuyers } from './requests.js';
import { auditAndEnd, countOrders, endlessSale } from './selling.js';
import type { SetUp } from './set-ups.js';

const FAR_MS = 5;

const paidOrders =
  (setUp: SetUp): Round =>
  async (buyers, seconds) => {
    const { shop } = setUp;
    const saleId = await endlessSale(shop);
    const load = await sendPayingBuyers(shop.url, saleId, buyers, seconds);
    const stored = await countOrders(setUp, saleId, "status = 'confirmed' and details is not null");
    check(stored >= load.answers && stored <= load.answers + CONNECTIONS, `${load.answers} paid, ${stored} stored`);
    await auditAndEnd(shop, saleId);
    return { 'paid orders': load };
  };

/** The headline: from click to confirmed, with the database near and some milliseconds away. */
export async function paid(setUps: SetUp[], plan: Plan): Promise<void> {
  for (const setUp of setUps) {
    await printBesidePurchases(setUp, [paidOrders(setUp)], plan);
    await setUp.stop();
    if (!setUp.servers) continue;
    const far = await setUp.another({ delayMs: FAR_MS });
    await printBesidePurchases(far, [paidOrders(far)], plan, `${far.name}, ${FAR_MS} ms away`).finally(far.stop);
  }
}
