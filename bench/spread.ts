import { times } from '../test/support/client.js';
import { sleep } from '../test/support/wait.js';
import { CONNECTIONS, check, type Plan } from './load.js';
import { printBesidePurchases, type Round } from './ratios.js';
import { purchase, sendRequests } from './requests.js';
import { auditAndEnd, endlessSale } from './selling.js';
import type { SetUp } from './set-ups.js';

const SIZES = 12;

/** Each buyer picks one of the sales at random. `shares` gets the slowest sale's orders over the fastest's. */
const over =
  ({ shop, runSql }: SetUp, count: number, shares?: number[]): Round =>
  async (buyers, seconds) => {
    const groupId = shares && (await shop.admin('POST', '/groups', { title: 'Sizes' })).body.id;
    const saleIds = await Promise.all(times(count, () => endlessSale(shop, { groupId })));
    const requests = buyers.map((buyer) => purchase(saleIds[Math.floor(Math.random() * count)] as string, buyer));
    const load = await sendRequests(shop.url, requests, seconds);
    await sleep(300);
    const rows = await runSql<{ held: number }>(
      `select held from doorbuster_sales where id in ('${saleIds.join("','")}')`,
    );
    const held = rows.map((row) => row.held);
    const stored = held.reduce((sum, units) => sum + units);
    check(stored >= load.answers && stored <= load.answers + CONNECTIONS, `${load.answers} yeses, ${stored} orders`);
    check(
      (await shop.metric('doorbuster_purchase_answers_total{answer="queued"}')) === 0,
      'not every answer was a 201',
    );
    shares?.push(Math.min(...held) / Math.max(...held));
    for (const saleId of saleIds) await auditAndEnd(shop, saleId);
    return { [groupId ? `over a group of ${count}` : `over ${count} sales`]: load };
  };

/** One crowd over many sales. */
export async function spread(setUps: SetUp[], plan: Plan): Promise<void> {
  for (const setUp of setUps) {
    const shares: number[] = [];
    await printBesidePurchases(setUp, [over(setUp, SIZES, shares), over(setUp, 100), over(setUp, 1000)], plan);
    console.log(`In the worst round, the slowest size sold ${Math.min(...shares).toFixed(2)} of the fastest\n`);
    await setUp.stop();
  }
}
