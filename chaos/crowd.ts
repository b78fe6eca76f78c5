import type { Json } from '../test/support/client.js';
import { sleep } from '../test/support/wait.js';
import type { Answer, Caller } from './caller.js';
import { CODE, type History, type SalePlan } from './history.js';
import type { Random } from './random.js';
import type { World } from './world.js';

const BUYERS = 1500;

export interface Stage {
  world: World;
  history: History;
  caller: Caller;
}

interface Click {
  saleId: string;
  buyerId: string;
  quantity: number;
  key: string | undefined;
}

async function passFor({ caller, history }: Stage, saleId: string, buyerId: string): Promise<string | undefined> {
  if (!history.sales.some(({ id, needsCode }) => id === saleId && needsCode) || history.isSettling) return undefined;
  const call = { method: 'POST', path: `/v1/sales/${saleId}/pass`, buyerId, body: { code: CODE.text } } as const;
  const { body, from, to } = await caller.once(call);
  if (body?.pass) history.passes.push({ saleId, buyerId, from, to });
  return body?.pass;
}

export async function click(stage: Stage, { saleId, buyerId, quantity, key }: Click, tries: number): Promise<Answer> {
  const { caller, history } = stage;
  const call = {
    method: 'POST',
    path: `/v1/sales/${saleId}/orders`,
    buyerId,
    body: { quantity },
    headers: { 'idempotency-key': key, 'doorbuster-pass': await passFor(stage, saleId, buyerId) },
  } as const;
  const answer = await caller.insist(call, key ? tries : 1);
  const { status, body, from, to } = answer;
  if (status === 200 || status === 201)
    history.yeses.push({ saleId, buyerId, quantity, key, orderId: body.id, from, to });
  if ((status === 409 || status === 403) && key) history.noes.push({ key, code: body.code, from, to });
  return answer;
}

/** A provider sends a notice until it is acknowledged. */
export function notify({ caller, world: { provider } }: Stage, url: string, tries?: number): Promise<Answer> {
  return caller.insist(
    { method: 'POST', path: '/v1/payments/stripe/notify', ...provider.notice(provider.visit(url)) },
    tries,
  );
}

/** The shop takes the money itself, and says so just before the hold ends. */
async function payTheShop({ caller, history }: Stage, random: Random, { id, expiresAt }: Json): Promise<void> {
  await sleep(Math.min(Math.max(0, Date.parse(expiresAt) - Date.now() - random.below(400)), 2000));
  const isInTime = Date.now() < Date.parse(expiresAt);
  const call = { method: 'POST', path: `/v1/admin/orders/${id}/confirm`, body: { reference: id } } as const;
  const { status, from } = await caller.once(call);
  if (isInTime && status === 200) history.paidInTime.push({ orderId: id, by: 'shop', at: from });
}

/** In a sale with shipping, it also answers the question and chooses a fee. */
async function saveDetails({ caller, history }: Stage, random: Random, { id, saleId, buyerId }: Json): Promise<void> {
  const choices = history.sales.find((sale) => sale.id === saleId)?.shipping;
  const body = { details: { name: buyerId, terms: true }, shipping: choices && random.pick(choices).id };
  const write = { orderId: id, from: performance.now(), to: Infinity };
  history.detailWrites.push(write);
  const { status, to } = await caller.once({
    method: 'PATCH',
    path: `/v1/sales/${saleId}/orders/${id}`,
    buyerId,
    body,
  });
  if (status !== 0 && status !== 503) write.to = to;
}

/** Saves an address, and then pays, cancels, does both, or walks away. */
async function actOn(stage: Stage, random: Random, order: Json): Promise<void> {
  const { caller, history, world } = stage;
  const { id, saleId, buyerId } = order;
  const hasShipping = history.sales.some((sale) => sale.id === saleId && sale.shipping);
  if (random.percent(hasShipping ? 90 : 30)) await saveDetails(stage, random, order);
  if (order.expiresAt && random.percent(8)) return payTheShop(stage, random, order);
  const call = (action: string) =>
    caller.insist({ method: 'POST', path: `/v1/sales/${saleId}/orders/${id}/${action}`, buyerId }, 3);
  const { url, expiresAt } = (random.percent(45) && (await call('payment')).body) || {};
  if (url && random.percent(10)) await sleep(random.below(3000));
  // The link may now be for another total, and its money then pays for nothing.
  const choosesAgain = url && hasShipping && random.percent(30);
  if (choosesAgain) await saveDetails(stage, random, order);
  const hasPaid = url && random.percent(80) && world.provider.pay(url).state === 'paid';
  if (hasPaid && !choosesAgain && Date.now() < Date.parse(expiresAt))
    history.paidInTime.push({ orderId: id, by: 'provider', at: performance.now() });
  if (random.percent(hasPaid ? 20 : 60)) {
    const { status, from, to } = await call('cancel');
    if (status === 200) history.cancels.push({ orderId: id, from, to });
  }
  // A notice is lost, comes once, or comes twice at the same time.
  if (hasPaid) await Promise.all(Array.from({ length: random.below(3) }, () => notify(stage, url, 3)));
}

async function queueUp(stage: Stage, random: Random, { id: saleId }: SalePlan, buyerId: string): Promise<void> {
  const call = (method: 'POST' | 'GET' | 'DELETE') =>
    stage.caller.once({ method, path: `/v1/sales/${saleId}/line`, buyerId });
  const { status, body, from, to } = await call(random.pick(['POST', 'POST', 'GET', 'GET', 'DELETE'] as const));
  if (status === 201) stage.history.joins.push({ saleId, buyerId, from, to });
  if (body?.orderId) await actOn(stage, random, { id: body.orderId, saleId, buyerId });
}

/** One visit of one buyer. */
export async function visit(stage: Stage, random: Random): Promise<void> {
  const { sales, yeses } = stage.history;
  const sale = random.pick(sales);
  const buyerId = `buyer-${random.below(BUYERS)}`;
  if ((sale.waitlist || sale.allocation) && random.percent(8)) return queueUp(stage, random, sale, buyerId);
  const earlier = random.percent(5) && yeses.length > 0 ? random.pick(yeses) : undefined;
  if (earlier?.key) return void (await click(stage, earlier, 3));

  const quantity = 1 + random.below(sale.limitPerBuyer);
  const key = random.percent(40) ? `${random.seed}/${random.below(2 ** 30)}` : undefined;
  // A double click, or one go at every size.
  const saleIds = sale.groupId
    ? sales.filter(({ groupId }) => groupId).map(({ id }) => id)
    : [sale.id, ...(random.percent(20) ? [sale.id] : [])];
  const answers = await Promise.all(
    saleIds.map((saleId) => click(stage, { saleId, buyerId, quantity, key: key && `${key}/${saleId}` }, 8)),
  );
  const won = answers.find(({ status }) => status === 200 || status === 201);
  if (won) await actOn(stage, random, won.body);
  else if (answers.some(({ status }) => status !== 409)) await sleep(20);
}

/** All that is left, one unit, or a little money. */
async function refund({ caller, history }: Stage, random: Random, orderId: string): Promise<void> {
  const part = random.pick([{}, {}, { quantity: 1 }, { amount: { amount: 1 + random.below(90), currency: 'USD' } }]);
  const call = {
    method: 'POST',
    path: `/v1/admin/orders/${orderId}/refund`,
    body: { ...part, restock: random.percent(80) },
    headers: { 'idempotency-key': `${random.seed}/${random.below(2 ** 30)}` },
  } as const;
  const { status, body, from, to } = await caller.insist(call, 3);
  if (status === 200) history.refunds.push({ orderId, refundIds: body.refunds.map(({ id }: Json) => id), from, to });
}

/** In the provider's own console, perhaps while a refund of ours is on its way. */
async function refundOutside({ caller, history, world }: Stage, random: Random, orderId: string): Promise<void> {
  const { provider } = world;
  const trade = [...provider.trades.values()].find(({ mark, state }) => state === 'paid' && mark?.includes(orderId));
  if (!trade || provider.refundable(trade) === 0) return;
  const id = provider.refundOutside(trade, Math.ceil(provider.refundable(trade) / (1 + random.below(3))));
  const notice = provider.refundNotice(trade, id);
  const { from, to } = await caller.insist({ method: 'POST', path: '/v1/payments/stripe/notify', ...notice });
  history.refundNotices.push({ tradeId: trade.id, from, to });
}

/** One move of the operator. */
export async function operate(stage: Stage, random: Random): Promise<void> {
  const { caller, history } = stage;
  const { id: saleId } = random.pick(history.sales);
  const path = `/v1/admin/sales/${saleId}`;
  const delta = random.percent(75) ? 1 + random.below(6) : -1 - random.below(3);
  const headers = { 'idempotency-key': `${random.seed}/${random.below(2 ** 30)}` };
  if ((await caller.insist({ method: 'POST', path: `${path}/stock`, body: { delta }, headers })).status === 200)
    history.stockChanges.push({ saleId, delta });
  if (random.percent(10))
    await caller.once({
      method: 'PATCH',
      path,
      body: { price: { amount: 100 * (1 + random.below(99)), currency: 'USD' } },
    });
  if (random.percent(5))
    for (const paused of [true, false]) await caller.insist({ method: 'PATCH', path, body: { paused } });

  const { body } = await caller.once({ method: 'GET', path: `${path}/orders?status=confirmed&limit=3` });
  for (const { id } of body?.items ?? []) await (random.percent(25) ? refundOutside : refund)(stage, random, id);
  await sleep(100);
}

/** Support erases a buyer who has won lately. */
export async function erase({ caller, history }: Stage, random: Random): Promise<void> {
  await sleep(500);
  if (history.yeses.length === 0) return;
  const { buyerId } = random.pick(history.yeses.slice(-200));
  history.erasedBuyers.add(buyerId);
  const { status, from, to } = await caller.once({ method: 'POST', path: `/v1/admin/buyers/${buyerId}/erase` });
  if (status === 200) history.erasures.push({ buyerId, from, to });
}
