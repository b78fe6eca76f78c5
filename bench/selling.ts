import type { Client } from '../test/support/client.js';
import { sleep, until } from '../test/support/wait.js';
import { CONNECTIONS, check, type Load, sendLoad } from './load.js';
import type { SetUp } from './set-ups.js';

const answered = (shop: Client, answer: string) => shop.metric(`doorbuster_purchase_answers_total{answer="${answer}"}`);

export const ordersUrl = (shop: { url: string }, saleId: string | number) => `${shop.url}/v1/sales/${saleId}/orders`;
export const endlessSale = (shop: Client, fields: object = {}) =>
  shop.createSale({ stock: 100_000_000, holdSeconds: 86_400, ...fields });

/** As after a real sale, its gate is retired while the next ones run. */
export async function auditAndEnd(shop: Client, saleId: string): Promise<void> {
  check((await shop.audit(saleId)).ok, 'the audit failed');
  await shop.admin('PATCH', `/sales/${saleId}`, { startsAt: '2020-01-01T00:00:00Z', endsAt: '2020-01-02T00:00:00Z' });
}

/** After the requests that were under way when a load stopped. */
export async function countOrders({ runSql }: SetUp, saleId: string, condition: string): Promise<number> {
  await sleep(300);
  const text = `select count(*) as found from doorbuster_orders where sale_id = '${saleId}' and ${condition}`;
  return Number((await runSql<{ found: unknown }>(text))[0]?.found);
}

/** Runs the load, and checks that every answer was a yes that is in the database. */
export async function placeOrders(shop: Client, saleId: string, send: (url: string) => Promise<Load>): Promise<Load> {
  const counts = async () => [
    await answered(shop, 'placed'),
    await answered(shop, 'queued'),
    (await shop.sale(saleId)).held,
  ];
  const before = await counts();
  const load = await send(ordersUrl(shop, saleId));
  await sleep(200);
  await until(async () => (await shop.metric('doorbuster_waiting_requests')) === 0);
  const [placed, queued, held = 0] = (await counts()).map((count, i) => count - before[i]);
  check(load.refusals === 0 && queued === 0, 'not every answer was a 201');
  // The requests that were under way when the load stopped are in the ledger and not in its count.
  check(
    held === placed && held >= load.answers && held <= load.answers + CONNECTIONS,
    `${load.answers} yeses, ${held} orders`,
  );
  return load;
}

export async function measureOrders(shop: Client, send: (url: string) => Promise<Load>): Promise<Load> {
  const saleId = await endlessSale(shop);
  const load = await placeOrders(shop, saleId, send);
  await auditAndEnd(shop, saleId);
  return load;
}

export async function measureRefusals(shop: Client, send: (url: string) => Promise<Load>): Promise<Load> {
  const saleId = await shop.createSale({ stock: 1 });
  await shop.win(saleId, 'winner');
  const before = await answered(shop, 'sold_out');
  const load = await send(ordersUrl(shop, saleId));
  const soldOut = (await answered(shop, 'sold_out')) - before;
  check(load.refusals === load.answers && soldOut >= load.answers, 'not every answer was "sold out"');
  return load;
}

export const atFullSpeed =
  (crowd: string, seconds: number, keyed = false) =>
  (url: string) =>
    sendLoad(url, crowd, seconds, keyed);
