import { Marks } from '../src/payments/marks.js';
import type { Json } from '../test/support/client.js';
import { PUBLIC_URL } from '../test/support/providers/stand-in.js';
import { StripeStandIn } from '../test/support/providers/stripe.js';
import { CONNECTIONS, check, type Load, type Plan } from './load.js';
import { fillSale, printBesidePurchases, type Round } from './ratios.js';
import { cancel, confirm, details, refund, requestOf, sendRequests } from './requests.js';
import { auditAndEnd, countOrders } from './selling.js';
import type { SetUp } from './set-ups.js';

/** Sends one request for each of the sale's orders in a status, and checks that those answered are now as `done` says. */
async function writeEach(
  setUp: SetUp,
  saleId: string,
  seconds: number,
  [status, requestFor, done]: [string, (order: Json) => string, string],
): Promise<Load> {
  const orders = await setUp.shop.all(`/sales/${saleId}/orders?status=${status}`);
  const load = await sendRequests(
    setUp.shop.url,
    orders.map((order) => requestFor(order)),
    seconds,
  );
  const stored = await countOrders(setUp, saleId, done);
  check(
    stored >= load.answers - 1 && stored <= load.answers + CONNECTIONS,
    `${load.answers} answers, ${stored} with ${done}`,
  );
  return load;
}

/** Stripe opens 25 checkouts a second, so these are made past it. Each has its order's id. */
async function openPayments({ runSql }: SetUp, saleId: string): Promise<void> {
  const later = Date.now() + 3_600_000;
  const url = `https://checkout.stripe.com/c/pay/${'cs_test_'.padEnd(400, 'x')}`;
  const checkout = {
    type: 'redirect',
    url,
    opensUntil: later,
    payableUntil: later,
    device: 'mobile',
    returnUrl: PUBLIC_URL,
  };
  await runSql(`insert into doorbuster_payments
    (id, order_id, sale_id, provider, reference, amount, currency, status, created_at, dated_at, managed, checkout, check_at)
    select id, id, sale_id, 'stripe', id, unit_amount, currency, 'pending', created_at, created_at, 1, '${JSON.stringify(checkout)}', ${later}
    from doorbuster_orders where sale_id = '${saleId}'`);
}

async function roundsOf(setUp: SetUp, stripe: StripeStandIn): Promise<Round[]> {
  const [identity] = await setUp.runSql<{ id: string }>('select id from doorbuster_identity');
  const marks = new Marks(String(identity?.id), PUBLIC_URL);
  function notice({ id, saleId }: Json): string {
    const session = stripe.session({
      id,
      mark: marks.of({ id, saleId }),
      amount: 9900,
      currency: 'cny',
      title: '',
      deadline: 0,
      state: 'paid',
      reference: `pi_${id}`,
      refunds: new Map(),
    });
    const { body, headers } = stripe.event('checkout.session.completed', session, { isOneLine: true });
    return requestOf(
      'POST /v1/payments/stripe/notify',
      { 'Stripe-Signature': String(headers['stripe-signature']) },
      body,
    );
  }

  const onNewSale =
    (steps: Record<string, Parameters<typeof writeEach>[3]>, prepare?: typeof openPayments): Round =>
    async (buyers, seconds) => {
      const { saleId } = await fillSale(setUp, buyers, seconds);
      await prepare?.(setUp, saleId);
      const loads: Record<string, Load> = {};
      for (const [name, step] of Object.entries(steps)) loads[name] = await writeEach(setUp, saleId, seconds, step);
      await auditAndEnd(setUp.shop, saleId);
      return loads;
    };
  return [
    onNewSale({
      details: ['held', details, 'details is not null'],
      confirm: ['held', confirm, "status = 'confirmed'"],
      refund: ['confirmed', refund, "status = 'refunded'"],
    }),
    onNewSale({ cancel: ['held', cancel, "status = 'cancelled'"] }),
    onNewSale({ 'Stripe notice': ['held', notice, "status = 'confirmed'"] }, openPayments),
  ];
}

/** Each kind of write alone, once for each order. */
export async function writes(setUps: SetUp[], plan: Plan): Promise<void> {
  const stripe = await new StripeStandIn().start();
  try {
    for (const plain of setUps) {
      await plain.stop();
      const setUp = await plain.another({ flags: ['--public-url', PUBLIC_URL], env: stripe.env });
      await printBesidePurchases(setUp, await roundsOf(setUp, stripe), plan).finally(setUp.stop);
    }
  } finally {
    await stripe.stop();
  }
}
