import { times, tokenOf } from '../test/support/client.js';
import { until } from '../test/support/wait.js';
import { check, type Plan } from './load.js';
import { fillSale, printBesidePurchases, type Round } from './ratios.js';
import { bearer, read, requestOf, sendRequests } from './requests.js';
import { auditAndEnd } from './selling.js';
import type { SetUp } from './set-ups.js';

const LINE = 100_000;
const LONG_ENOUGH_SECONDS = 300;

const ownOrders =
  (setUp: SetUp): Round =>
  async (buyers, seconds) => {
    const { shop } = setUp;
    const { saleId } = await fillSale(setUp, buyers, seconds);
    const orders = await shop.all(`/sales/${saleId}/orders`);
    const readEach = (pathOf: (orderId: string) => string) =>
      sendRequests(
        shop.url,
        orders.map(({ id, buyerId }) => read(pathOf(id), buyerId)),
        seconds,
        'again',
      );
    const loads = {
      'own orders in a sale': await readEach(() => `/v1/sales/${saleId}/orders`),
      'own orders over all sales': await readEach(() => '/v1/orders'),
      'standing of a winner': await readEach(() => `/v1/sales/${saleId}/standing`),
      'one own order': await readEach((id) => `/v1/sales/${saleId}/orders/${id}`),
    };
    await auditAndEnd(shop, saleId);
    return loads;
  };

/** Every second buyer has left it. */
async function placesInLine({ shop }: SetUp): Promise<Round> {
  const saleId = await shop.createSale({ stock: 0, waitlist: true });
  const path = `/v1/sales/${saleId}/line`;
  async function sendAll(method: string, buyerIds: string[], inLine: number): Promise<void> {
    const requests = buyerIds.map((buyerId) => requestOf(`${method} ${path}`, bearer(tokenOf(buyerId))));
    await sendRequests(shop.url, requests, LONG_ENOUGH_SECONDS);
    // wrk keeps the first request to itself, and hangs up on the last ones.
    for (const buyerId of [...buyerIds.slice(0, 1), ...buyerIds.slice(-300)]) await shop.line(method, saleId, buyerId);
    await until(async () => (await shop.sale(saleId)).inLine === inLine);
  }
  const buyerIds = times(LINE, (i) => `in-line-${Math.imul(i, 2_654_435_761) >>> 0}`);
  const [stayers, leavers] = [0, 1].map((rest) => buyerIds.filter((_, i) => i % 2 === rest)) as [string[], string[]];
  await sendAll('POST', buyerIds, LINE);
  await sendAll('DELETE', leavers, stayers.length);
  const last = (await shop.all(`/sales/${saleId}/line?status=waiting`)).at(-1);
  check((await shop.line('GET', saleId, last.buyerId)).body.position === stayers.length, 'the last position is wrong');

  const requests = stayers.map((buyerId) => read(path, buyerId));
  const standings = stayers.map((buyerId) => read(`/v1/sales/${saleId}/standing`, buyerId));
  return async (_buyers, seconds) => ({
    [`standing in a line of ${LINE}`]: await sendRequests(shop.url, standings, seconds, 'again'),
    [`place in a line of ${LINE}`]: await sendRequests(shop.url, requests, seconds, 'again'),
  });
}

/** What a crowd reads while it waits. */
export async function reads(setUps: SetUp[], plan: Plan): Promise<void> {
  for (const setUp of setUps) {
    await printBesidePurchases(setUp, [ownOrders(setUp), await placesInLine(setUp)], plan);
    await setUp.stop();
  }
}
