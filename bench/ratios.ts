import { printTable } from '../src/cli/output.js';
import { inRounds, type Load, median, type Plan, peakMegabytes, rateOf } from './load.js';
import { type Buyer, buyersOf, purchase, sendRequests } from './requests.js';
import { auditAndEnd, endlessSale, placeOrders } from './selling.js';
import type { SetUp } from './set-ups.js';

const PURCHASES = 'purchases';

/** Measures one or more kinds of work, and gives each one's load under its name. */
export type Round = (buyers: Buyer[], seconds: number) => Promise<Record<string, Load>>;

/** A new sale, and the load that has filled it. */
export async function fillSale(
  { shop }: SetUp,
  buyers: Buyer[],
  seconds: number,
  headers?: Record<string, string>,
  url = shop.url,
) {
  const saleId = await endlessSale(shop);
  const requests = buyers.map((buyer) => purchase(saleId, buyer, headers));
  return { saleId, load: await placeOrders(shop, saleId, () => sendRequests(url, requests, seconds)) };
}

/** `url` is that of a proxy, if they go through one. */
export const purchasesOn =
  (name: string, setUp: SetUp, headers?: Record<string, string>, url?: string): Round =>
  async (buyers, seconds) => {
    const { saleId, load } = await fillSale(setUp, buyers, seconds, headers, url);
    await auditAndEnd(setUp.shop, saleId);
    return { [name]: load };
  };

/** Prints each kind of work beside the page's purchase alone, which takes its turn in the same rounds. */
export async function printBesidePurchases(
  setUp: SetUp,
  rounds: Round[],
  plan: Plan,
  title = setUp.name,
): Promise<void> {
  const results = await inRounds(
    [purchasesOn(PURCHASES, setUp), ...rounds].map((round) => (crowd, seconds) => round(buyersOf(crowd), seconds)),
    plan,
  );
  const loads = new Map<string, Load[]>();
  for (const [name, load] of results.flat().flatMap(Object.entries))
    loads.set(name, [...(loads.get(name) ?? []), load]);
  const rate = (name: string) => median(loads.get(name)?.map(rateOf) ?? []);
  printTable([
    [title.toUpperCase(), 'A SECOND', 'OF PURCHASES', 'P99 MS', 'ROUNDS'],
    ...Array.from(loads, ([name, own]) => [
      name,
      rate(name),
      (rate(name) / rate(PURCHASES)).toFixed(2),
      Math.round(median(own.map(({ p99Ms }) => p99Ms))),
      own.map(rateOf).join(' '),
    ]),
  ]);
  console.log(`Peak memory: ${peakMegabytes(setUp.shop.daemon.pid)} MB\n`);
}
