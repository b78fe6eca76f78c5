import { times } from '../test/support/client.js';
import { sleep, until } from '../test/support/wait.js';
import { Caller } from './caller.js';
import { checkAnswers } from './checker/answers.js';
import { checkBuyers } from './checker/buyers.js';
import { type Complain, readFeed, readTable } from './checker/facts.js';
import { checkHolds } from './checker/holds.js';
import { checkLines } from './checker/lines.js';
import { checkMail, mailOwed, type OwedMail } from './checker/mail.js';
import { checkMoney } from './checker/money.js';
import { checkStock } from './checker/stock.js';
import { click, erase, operate, type Stage, visit } from './crowd.js';
import { FAULTS, type Fault } from './faults.js';
import { BLOCKED_BUYERS, CODE, History, type SalePlan } from './history.js';
import type { Random } from './random.js';
import type { Member, World } from './world.js';

export const BUYERS_AT_ONCE = 40;
const PATIENCE_MS = 90_000;

export type SaleKind = Omit<SalePlan, 'id'> & { shards?: number; startsAt?: string };

export interface Outcome {
  problems: string[];
  requests: number;
  yeses: number;
  payments: number;
  paidInTime: number;
  mailOwed: OwedMail[];
  /** For each step, from the return of what failed until both API instances had sold again. */
  recoveries: { faults: string[]; ms: number }[];
}

async function makeSales({ world, history }: Stage, name: string, only?: SaleKind[]): Promise<string> {
  const [api] = world.apis as [Member];
  const groupId = `${name}-group`;
  await api.admin('POST', '/blocked-buyers', { buyerIds: BLOCKED_BUYERS });
  // Every instance reads the list five times a second.
  await sleep(500);
  await api.admin('POST', '/groups', { id: groupId, title: 'Sizes', limitPerBuyer: history.groupLimit });
  const kinds: SaleKind[] = [
    { stock: 60, limitPerBuyer: 2, maxUnpaidHolds: 1 },
    { stock: 10, limitPerBuyer: 1, needsCode: true },
    {
      stock: 30,
      limitPerBuyer: 2,
      questions: [{ id: 'terms', label: 'I accept the terms', type: 'checkbox' }],
      shipping: [100, 300].map((amount) => ({ id: `post-${amount}`, name: 'Post', fee: { amount, currency: 'USD' } })),
    },
    { stock: 40, limitPerBuyer: 1, shards: 4 },
    { stock: 12, limitPerBuyer: 2, waitlist: true },
    { stock: 12, limitPerBuyer: 1, allocation: 'draw', startsAt: new Date(Date.now() + 6000).toISOString() },
    ...times(2, (i) => ({ stock: 10, limitPerBuyer: 1, groupId, waitlist: i === 0 })),
  ];
  history.sales = (only ?? kinds).map((kind, i) => ({ ...kind, id: `${name}-${i}` }));
  for (const sale of history.sales)
    await api.createSale({ maxUnpaidHolds: null, ...sale, holdSeconds: 2, price: { amount: 500, currency: 'USD' } });
  for (const { id } of history.sales.filter(({ needsCode }) => needsCode))
    await api.admin('POST', `/sales/${id}/codes`, { codes: [CODE.text], uses: CODE.uses });
  return api.createSale({ id: `${name}-probe`, stock: 1_000_000, price: { amount: 0, currency: 'USD' } });
}

async function strike(stage: Stage, name: string, random: Random): Promise<void> {
  const { hits, run } = FAULTS[name] as Fault;
  const from = performance.now();
  await run(stage, random);
  stage.history.faults.push({ name, hits, from, to: performance.now() });
}

async function timeRecovery({ apis }: World, saleId: string): Promise<number> {
  const from = performance.now();
  const sells = async (api: Member) =>
    (await api.buy(saleId, `probe-${performance.now()}`, { prefer: 'wait=1' })).status === 201;
  await Promise.all(apis.map((api) => until(() => sells(api), PATIENCE_MS)));
  return performance.now() - from;
}

/** Lets every short hold and open payment run out, and then buys whatever is left, to show that it is on sale. */
async function settle(stage: Stage, complain: Complain): Promise<void> {
  const { world, history, caller } = stage;
  const saleIds = history.sales.map(({ id }) => id);
  const read = (table: string) => readTable(world.database, table, saleIds);
  history.isSettling = true;
  for (const id of saleIds)
    await caller.insist({
      method: 'PATCH',
      path: `/v1/admin/sales/${id}`,
      body: { holdSeconds: 86_400, paused: false, needsCode: false },
    });
  const isAtRest = async () =>
    (await read('sales')).every(({ line }) => JSON.parse(line).draw?.drawnAt !== null) &&
    (await read('orders')).every(
      ({ status, expires_at }) => status !== 'held' || Number(expires_at) > Date.now() + 3_600_000,
    ) &&
    (await read('payments')).every(({ status }) => status !== 'pending') &&
    (await read('refunds')).every(({ status, managed }) => !managed || status === 'done');
  await until(() => sleep(200).then(isAtRest), PATIENCE_MS).catch(() =>
    complain('stranded: holds, payments or a draw never came to rest'),
  );

  let buyers = 0;
  async function isSoldOut() {
    const left = (await read('sales')).flatMap(({ id, stock, held, sold }) =>
      times(Math.max(0, stock - held - sold), () => id),
    );
    await Promise.all(
      left.map((saleId) => click(stage, { saleId, buyerId: `last-${buyers++}`, quantity: 1, key: undefined }, 1)),
    );
    return left.length === 0;
  }
  await until(isSoldOut, PATIENCE_MS).catch(() => complain('stranded: units are in no order, and cannot be bought'));
}

/** New sales, a crowd, these steps of faults, and then the reckoning. */
export async function runEpisode(
  world: World,
  random: Random,
  steps: string[][],
  feed: { after: string },
  /** In place of the usual mix of sales. */
  only?: SaleKind[],
): Promise<Outcome> {
  const history = new History();
  const stage = { world, history, caller: new Caller(world, history, random.fork('calls')) };
  const problems: string[] = [];
  const complain: Complain = (problem) => problems.push(problem);
  const name = `e${random.below(2 ** 30)}`;
  const probeId = await makeSales(stage, name, only);

  let [isOn, cursor] = [true, feed.after];
  async function poll() {
    const { body } = await sleep(
      200,
      await stage.caller.once({ method: 'GET', path: `/v1/admin/events?limit=1000&after=${cursor}` }),
    );
    history.polled.push(...(body?.items ?? []));
    cursor = body?.next ?? cursor;
  }
  const actors = [...times(world.buyers ?? BUYERS_AT_ONCE, () => visit), operate, erase, poll].map(async (act, i) => {
    for (const own = random.fork(i); isOn; ) await act(stage, own);
  });

  const recoveries: Outcome['recoveries'] = [];
  try {
    for (const [i, faults] of steps.entries()) {
      await sleep(700);
      await Promise.all(faults.map((fault) => strike(stage, fault, random.fork(`${i} ${fault}`))));
      recoveries.push({ faults, ms: await timeRecovery(world, probeId) });
    }
  } finally {
    isOn = false;
    await Promise.all(actors);
  }
  await settle(stage, complain);

  const [api] = world.apis as [Member];
  const saleIds = history.sales.map(({ id }) => id);
  const read = (table: string) => readTable(world.database, table, saleIds);
  const { events, next } = await until(() => readFeed(api, feed.after));
  const trades = [...world.provider.trades.values()].filter(({ mark }) => mark?.includes(name));
  const facts = {
    sales: await read('sales'),
    orders: await read('orders'),
    payments: await read('payments'),
    refunds: await read('refunds'),
    line: await read('line'),
    codeUses: await read('code_uses'),
    events,
    trades,
  };
  for (const check of [checkStock, checkAnswers, checkMoney, checkHolds, checkLines, checkBuyers])
    check(history, facts, complain);
  for (const complaint of world.provider.complaints.splice(0)) complain(`provider: ${complaint}`);
  for (const id of [...saleIds, probeId]) {
    for (const problem of await until(async () => (await api.audit(id)).problems))
      complain(`audit of ${id}: ${problem}`);
    await api.admin('PATCH', `/sales/${id}`, { endsAt: new Date().toISOString() });
  }
  feed.after = next;
  const payments = trades.filter(({ state }) => state === 'paid').length;
  return {
    problems,
    requests: history.requests,
    yeses: new Set(history.yeses.map(({ orderId }) => orderId)).size,
    payments,
    paidInTime: history.paidInTime.length,
    mailOwed: mailOwed(history, facts),
    recoveries,
  };
}

/** After the last episode, when the outbox is empty. A worker that was killed has kept some of it for a minute. */
export async function mailProblems({ apis, smtp }: World, outcomes: Outcome[]): Promise<string[]> {
  const problems: string[] = [];
  const isEmpty = async () => (await sleep(2000, await apis[0]?.admin('GET', '/mail')))?.body.waiting === 0;
  await until(async () => (await isEmpty()) && isEmpty(), 2 * PATIENCE_MS);
  checkMail(
    outcomes.flatMap((outcome) => outcome.mailOwed),
    smtp.received,
    (one) => problems.push(one),
  );
  return problems;
}
