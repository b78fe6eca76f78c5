import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ReceivePayment } from '../../src/domain/commands/payments.js';
import type { Settings } from '../../src/server/settings.js';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { type Json, SOUND, tally, times } from '../support/client.js';
import { type Shop, startShop } from '../support/in-process.js';
import { holdSales } from '../support/ledger.js';
import { PUBLIC_URL, settingsFrom, useStandIns } from '../support/providers/all.js';
import type { Trade } from '../support/providers/stand-in.js';
import { runSql } from '../support/servers.js';
import { sleep, until } from '../support/wait.js';

const { stripe } = useStandIns();

describe.skipIf(!canScaleOut)('a hold whose buyer has paid in time', () => {
  const redis = useRedis();

  async function deploy(settings: Partial<Settings> = {}) {
    const database = await anyDatabase();
    const shared = {
      redis: redis().url,
      database,
      publicUrl: PUBLIC_URL,
      payments: settingsFrom(stripe.env),
      ...settings,
    };
    const [api, worker] = [await startShop({ ...shared, role: 'api' }), await startShop({ ...shared, role: 'worker' })];
    onTestFinished(async () => void (await Promise.all([api.server.stop(), worker.server.stop()])));
    const endHolds = (saleId: string) =>
      runSql(database, `update doorbuster_orders set expires_at = ${Date.now()} where sale_id = '${saleId}'`);
    const askProvider = () =>
      runSql(database, 'update doorbuster_payments set check_at = 0 where check_at is not null');
    return { api, worker, database, endHolds, askProvider };
  }

  /** Keeps money in the instance's own queue until it is let go. */
  function delayMoney({ server }: Shop) {
    const { commits } = server.engine;
    const run = commits.run.bind(commits);
    const gate = { waiting: 0, open() {} };
    const opened = new Promise<void>((resolve) => Object.assign(gate, { open: resolve }));
    vi.spyOn(commits, 'run').mockImplementation(async (command) => {
      if (command instanceof ReceivePayment && ++gate.waiting) await opened;
      return run(command);
    });
    return gate;
  }

  const winners = (api: Shop, saleId: string, count: number) =>
    Promise.all(times(count, (i) => api.win(saleId, `b${i}`)));
  const statusOf = async (api: Shop, { id }: Json) => (await api.order(id)).status;

  it("outlasts its time while the shop's word waits in another instance, and unpaid ones do not", async () => {
    const { api, endHolds } = await deploy();
    const saleId = await api.createSale({ stock: 21, waitlist: true });
    const [unpaid, ...paid] = await winners(api, saleId, 21);
    for (const buyerId of ['next', 'after']) await api.line('POST', saleId, buyerId);
    const money = delayMoney(api);
    const confirms = paid.map(({ id }) => api.admin('POST', `/orders/${id}/confirm`, { reference: id }));
    await until(() => money.waiting === 20);
    await endHolds(saleId);
    await until(async () => (await statusOf(api, unpaid)) === 'expired');
    money.open();

    const replies = await Promise.all(confirms);
    expect(replies.map(({ body }) => `${body.status} ${body.payments[0].status}`)).toEqual(
      times(20, () => 'confirmed applied'),
    );
    expect([await api.sale(saleId), await api.audit(saleId)]).toMatchObject([{ sold: 20, held: 1, inLine: 1 }, SOUND]);
  });

  it('outlasts any grace until its provider has been asked, though no notice comes', async () => {
    const { api, endHolds, askProvider } = await deploy({ paymentGraceSeconds: 0 });
    const saleId = await api.createSale({ stock: 51 });
    const [unpaid, ...paid] = await winners(api, saleId, 51);
    for (const order of paid) stripe.pay((await api.checkout(order)).body.url);
    await endHolds(saleId);
    await until(async () => (await statusOf(api, unpaid)) === 'expired');
    expect((await api.sale(saleId)).held).toBe(50);
    await askProvider();
    await until(async () => (await api.sale(saleId)).sold === 50);
    const journal = await api.all(`/sales/${saleId}/journal`);
    expect(journal.filter(({ type }) => type === 'order.expired')).toHaveLength(1);
  });

  it('ends once its provider has failed to answer for the whole of the grace', async () => {
    const { api, endHolds, askProvider } = await deploy({ paymentGraceSeconds: 2 });
    const order = await api.win(await api.createSale(), 'ada');
    await api.checkout(order);
    stripe.health = 'down';
    onTestFinished(() => void Object.assign(stripe, { health: 'up' }));
    await endHolds(order.saleId);
    await sleep(2500);
    const askedAt = Date.now();
    await askProvider();
    await until(async () => (await statusOf(api, order)) === 'expired');
    const { at } = (await api.all(`/sales/${order.saleId}/journal`)).at(-1);
    expect(Date.parse(at) - askedAt).toBeGreaterThanOrEqual(2000);
  });

  it('is confirmed by notices that all come while its sale is stuck, which delays no other sale', async () => {
    const { api, database, endHolds, askProvider } = await deploy({ paymentGraceSeconds: 0 });
    const [stuck, other] = [await api.createSale({ stock: 1200 }), await api.createSale()];
    const orders = await winners(api, stuck, 1200);
    const [lapsing, closing] = await winners(api, other, 2);
    const trades: Trade[] = [];
    for (const order of orders.slice(0, 40)) trades.push(stripe.pay((await api.checkout(order)).body.url));
    await api.checkout(closing);

    const release = await holdSales(database, stuck);
    const notify = (trade: Trade) => api.notify('stripe', stripe.notice(trade));
    const notices = trades.map((trade) =>
      until(() => notify(trade).then((reply) => reply.status === 200 && reply), 60_000),
    );
    await endHolds(stuck);
    await endHolds(other);
    await askProvider();
    await until(async () => (await api.sale(other)).held === 0);
    expect([await statusOf(api, lapsing), (await api.sale(stuck)).held]).toEqual(['expired', 1200]);
    await release();

    expect(tally((await Promise.all(notices)) as Json[])).toEqual({ 200: 40 });
    await until(async () => (await api.sale(stuck)).held === 0);
    expect([(await api.sale(stuck)).sold, await api.audit(stuck)]).toEqual([40, SOUND]);
  });
});
