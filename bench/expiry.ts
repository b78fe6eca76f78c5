import { printTable } from '../src/cli/output.js';
import { sleep, until } from '../test/support/wait.js';
import { check, newCrowd, sendLoad } from './load.js';
import type { SetUp } from './set-ups.js';

const HOLDS = 100_000;

/** No server can place this many in one second, so the holds are placed first and then given one end. */
function endHoldsAt({ runSql }: SetUp, saleId: string, time: number): Promise<unknown> {
  return runSql(`update doorbuster_orders set expires_at = ${time} where sale_id = '${saleId}' and status = 'held'`);
}

/** The longest that any of 20 holds, ending at different moments, outlived its time. */
async function measureLag({ shop }: SetUp): Promise<number> {
  const saleId = await shop.createSale({ stock: 20, holdSeconds: 1 });
  const ends = new Map<string, number>();
  for (let i = 0; i < 20; i++) {
    const { id, expiresAt } = await sleep(70, await shop.win(saleId, `buyer-${i}`));
    ends.set(id, Date.parse(expiresAt));
  }
  await until(async () => (await shop.sale(saleId)).held === 0);
  const expiries = (await shop.all(`/sales/${saleId}/journal`)).filter(({ type }) => type === 'order.expired');
  return Math.max(...expiries.map(({ orderId, at }) => Date.parse(at) - (ends.get(orderId) ?? Number.NaN)));
}

async function measure(setUp: SetUp): Promise<(string | number)[]> {
  const { shop, name } = setUp;
  const lagMs = await measureLag(setUp);
  const saleId = await shop.createSale({ stock: HOLDS, holdSeconds: 86_400 });
  const url = `${shop.url}/v1/sales/${saleId}/orders`;
  while ((await shop.sale(saleId)).available > 0) await sendLoad(url, newCrowd(150_000), 3);
  const refused = () => shop.metric('doorbuster_purchase_answers_total{answer="sold_out"}');
  const [before, refusedBefore] = [await shop.metric('doorbuster_holds_expired_total'), await refused()];

  // A new crowd hammers the same sale throughout, and takes the units as they come back.
  const load = sendLoad(url, newCrowd(300_000), 22);
  await until(async () => (await sleep(100, await refused())) > refusedBefore + 1000);
  const endsAt = Date.now() + 7000;
  await endHoldsAt(setUp, saleId, endsAt);
  check(Date.now() < endsAt, 'setting the scene took too long');
  await until(
    async () => (await sleep(100, await shop.metric('doorbuster_holds_expired_total'))) - before === HOLDS,
    120_000,
  );
  const seconds = (Date.now() - endsAt) / 1000;
  const { held } = await shop.sale(saleId);
  await load;
  check((await shop.audit(saleId)).ok, 'the audit failed');
  return [name, lagMs, seconds.toFixed(1), held];
}

export async function expiry(setUps: SetUp[]): Promise<void> {
  const rows = [['SET-UP', 'LATEST OF 20, MS', `SECONDS UNTIL ${HOLDS} ARE BACK`, 'BOUGHT AGAIN BY THEN']];
  const measured = [];
  for (const setUp of setUps) measured.push(await measure(setUp));
  printTable([...rows, ...measured]);
}
