import { printTable } from '../src/cli/output.js';
import { type Json, times } from '../test/support/client.js';
import { type Instance, startInstance } from '../test/support/instance.js';
import { type Call, PUBLIC_URL } from '../test/support/providers/stand-in.js';
import { StripeStandIn } from '../test/support/providers/stripe.js';
import { sleep, until } from '../test/support/wait.js';
import { check } from './load.js';
import type { SetUp } from './set-ups.js';

const WINNERS = 1000;
/** Far shorter than the queue. */
const HOLD_SECONDS = 20;
const LATENCY_MS = 300;

/** Until the last link: the calls that Stripe took, as a share of what one endpoint allows. */
function shareOfLimit(calls: Call[], limit: number): number {
  const lastLink = calls.findLastIndex(({ endpoint }) => endpoint === 'POST /v1/checkout/sessions');
  const taken = calls.slice(0, lastLink + 1).filter(({ isRefused }) => !isRefused);
  return taken.length / ((limit * ((taken.at(-1)?.at ?? 0) - (taken[0]?.at ?? 0))) / 1000);
}

async function measure(shops: Instance[], stripe: StripeStandIn): Promise<(string | number)[]> {
  const [shop] = shops as [Instance];
  const saleId = await shop.createSale({ stock: WINNERS, holdSeconds: HOLD_SECONDS });
  const orders = await Promise.all(times(WINNERS, (i) => shop.win(saleId, `buyer-${i}`)));
  const paidInTime: Json[] = [];
  const waits: number[] = [];

  // A third pay at once, a third pay in their last second with no notice, and a third walk away.
  async function askAndPay(order: Json, i: number) {
    const askedAt = Date.now();
    const { status, body } = await (shops[i % shops.length] as Instance).checkout(order);
    check(status === 200, `a winner got no link: ${JSON.stringify(body)}`);
    waits.push(Date.now() - askedAt);
    if (i % 3 === 2) return;
    if (i % 3 === 1) await sleep(Date.parse(body.expiresAt) - Date.now() - 1000);
    const trade = stripe.pay(body.url);
    check(trade.state === 'paid', 'a link was closed within its hold');
    paidInTime.push(order);
    if (i % 3 === 0) await shop.notify('stripe', stripe.notice(trade));
  }
  await Promise.all(orders.map(askAndPay));
  await until(async () => (await sleep(200, await shop.sale(saleId))).held === 0, 300_000);

  const expired = (await shop.all(`/sales/${saleId}/journal`)).filter(({ type }) => type === 'order.expired');
  const lost = paidInTime.filter(({ id }) => expired.some(({ orderId }) => orderId === id));
  check((await shop.sale(saleId)).sold === paidInTime.length && (await shop.audit(saleId)).ok, 'the audit failed');
  const { calls, limit, trades } = stripe;
  const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
  return [
    (Math.max(...waits) / 1000).toFixed(0),
    percent(shareOfLimit(calls, limit)),
    percent(calls.filter(({ isRefused }) => isRefused).length / calls.length),
    `${lost.length} of ${paidInTime.length}`,
    [...trades.values()].filter(({ state }) => state === 'open').length,
  ];
}

/** Winners who all press Pay at once, with a Stripe that keeps its limit. On Redis, they use two instances. */
export async function pacing(setUps: SetUp[]): Promise<void> {
  const rows = [];
  for (const plain of setUps) {
    await plain.stop();
    const stripe = await Object.assign(new StripeStandIn(), { latencyMs: LATENCY_MS }).start();
    const flags = ['--public-url', PUBLIC_URL];
    const setUp = await plain.another({ flags, env: stripe.env });
    const others = setUp.servers ? [await startInstance([...setUp.flags, ...flags], stripe.env)] : [];
    try {
      rows.push([setUp.name, ...(await measure([setUp.shop, ...others], stripe))]);
    } finally {
      await Promise.all([...others.map(({ daemon }) => daemon.stop()), setUp.stop(), stripe.stop()]);
    }
  }
  printTable([['SET-UP', 'LONGEST WAIT, S', 'OF THE LIMIT', 'REFUSED', 'PAID IN TIME, LOST', 'LEFT PAYABLE'], ...rows]);
}
