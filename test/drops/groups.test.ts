import { describe, expect, it, onTestFinished } from 'vitest';
import { Refusal } from '../../src/domain/refusal.js';
import type { Sale } from '../../src/domain/sale.js';
import { hasRedis, onEachSqlServer, useRedis } from '../support/backends.js';
import { type Client, CNY, type Json, SOUND, tally, times, verdict } from '../support/client.js';
import { inEachSetUp, startShop } from '../support/in-process.js';
import { runCli } from '../support/instance.js';
import { runSql } from '../support/servers.js';
import { until } from '../support/wait.js';

async function shoe(shop: Client, sizes: number, fields: object) {
  const { id: groupId } = (await shop.admin('POST', '/groups', { title: 'Air Runner' })).body;
  const saleIds: string[] = [];
  for (let i = 0; i < sizes; i++) saleIds.push(await shop.createSale({ groupId, ...fields }));
  return { groupId, saleIds: saleIds as [string, string, ...string[]] };
}

describe.skipIf(!hasRedis)('a buyer who goes for all sizes through two instances', () => {
  const redis = useRedis();
  onEachSqlServer((newDatabase) => {
    it('gets one, and the other sizes lose no unit', async () => {
      const settings = { redis: redis().url, database: await newDatabase() };
      const [one, two] = [await startShop(settings), await startShop(settings)];
      onTestFinished(async () => void (await Promise.all([one.server.stop(), two.server.stop()])));
      const { groupId, saleIds } = await shoe(one, 12, { stock: 10 });
      const replies = await Promise.all(
        times(10, (buyer) => saleIds.map((saleId, i) => ((i + buyer) % 2 ? one : two).buy(saleId, `b${buyer}`))).flat(),
      );
      expect(tally(replies)).toEqual({ 201: 10, '409 limit_reached': 110 });
      expect(new Set(replies.map(({ body }) => body.buyerId).filter(Boolean)).size).toBe(10);

      for (const saleId of saleIds) {
        const { available } = await one.sale(saleId);
        await Promise.all(
          times(available, (i) => until(async () => (await two.buy(saleId, `${saleId}-${i}`)).status === 201)),
        );
        expect([(await one.sale(saleId)).held, await one.audit(saleId)]).toEqual([10, SOUND]);
      }
      const { items } = (await two.get(`/v1/sales?groupId=${groupId}`)).body;
      expect(items.map(({ id, group }: Json) => [id, group.title])).toEqual(saleIds.map((id) => [id, 'Air Runner']));

      const [{ buyerId }] = await one.all(`/sales/${saleIds[1]}/orders?status=held`);
      await runSql(
        settings.database,
        `update doorbuster_orders set buyer_id = '${buyerId}' where sale_id = '${saleIds[0]}'`,
      );
      expect((await one.audit(saleIds[1])).problems).toEqual([expect.stringContaining('over the limit of group')]);
    });
  });
});

inEachSetUp((shop) => {
  it('frees the limit with the order, and refunds late money that would break it', async () => {
    const { saleIds } = await shoe(shop(), 2, { holdSeconds: 1 });
    const first = await shop().win(saleIds[0], 'ada');
    await shop().admin('PATCH', `/sales/${saleIds[1]}`, { holdSeconds: 900 });
    await until(async () => (await shop().buy(saleIds[1], 'ada')).status === 201);
    const { body } = await shop().admin('POST', `/orders/${first.id}/confirm`, { reference: first.id });
    expect(body).toMatchObject({ status: 'expired', payments: [{ status: 'refund_due', reason: 'too_late' }] });
  });

  it('sells to every eligible buyer, whatever those at the limit click meanwhile, and stores none of those clicks', async () => {
    const { saleIds } = await shoe(shop(), 2, { stock: 20 });
    const owners = await Promise.all(times(20, (i) => shop().win(saleIds[0], `owner-${i}`)));
    let isOn = true;
    const pestering = owners.map(async ({ buyerId }) => {
      const codes = new Set<string>();
      for (let n = 0; isOn; n++) codes.add(verdict(await shop().buy(saleIds[1], buyerId, { key: `k${n}` })));
      return [...codes];
    });
    const replies = [];
    for (let i = 0; i < 20; i++) replies.push(await shop().buy(saleIds[1], `eligible-${i}`));
    isOn = false;
    expect(tally(replies)).toEqual({ 201: 20 });
    const codes = (await Promise.all(pestering)).flat();
    expect(codes.filter((code) => code !== '409 sold_out')).toEqual(times(20, () => '409 limit_reached'));
    expect(await shop().all(`/sales/${saleIds[1]}/orders`)).toHaveLength(20);
  });

  it('says "sold out" only once the claims that hold the last units have been decided', async () => {
    const { saleIds } = await shoe(shop(), 12, { stock: 1 });
    const { engine } = shop().server;
    const buy = async (saleId: string, buyerId: string) => {
      const answer = await engine.buying.buy((await engine.catalog.find(saleId)) as Sale, {
        buyerId,
        quantity: 1,
        waitMs: 20_000,
      });
      return answer instanceof Refusal ? answer.code : answer.kind;
    };
    // The first holds every size in the gate, and the ledger will let him have one.
    const answers = await Promise.all([
      ...saleIds.map((saleId) => buy(saleId, 'greedy')),
      ...saleIds.map((saleId, i) => buy(saleId, `modest-${i}`)),
    ]);
    expect(answers.slice(0, 12).sort()).toEqual([...times(11, () => 'limit_reached'), 'placed']);
    expect(answers.slice(12).sort()).toEqual([...times(11, () => 'placed'), 'sold_out']);
  });

  it('passes over someone in line who has got another size meanwhile', async () => {
    const { saleIds } = await shoe(shop(), 2, { stock: 0, waitlist: true });
    for (const saleId of saleIds) for (const buyer of ['ada', 'bo']) await shop().line('POST', saleId, buyer);
    await Promise.all(saleIds.map((saleId) => shop().admin('POST', `/sales/${saleId}/stock`, { delta: 1 })));
    const places = (await Promise.all(saleIds.map((saleId) => shop().all(`/sales/${saleId}/line`)))).flat();
    expect(places.map(({ buyerId, status }) => `${buyerId} ${status}`).sort()).toEqual([
      'ada passed',
      'ada served',
      'bo served',
      'bo waiting',
    ]);
  });

  it('lets orders stand when a sale joins a group or its limit is lowered', async () => {
    const run = async (...args: string[]) =>
      JSON.parse((await runCli([...args, '--json', '--url', shop().url])).stdout);
    const { id: groupId } = await run('group', 'create', '--title', 'Coupons', '--limit-per-buyer', '3');
    const saleIds = [
      await shop().createSale({ groupId, limitPerBuyer: 9 }),
      await shop().createSale({ limitPerBuyer: 9 }),
    ];
    for (const saleId of saleIds) await shop().win(saleId, 'ada', { quantity: 3 });
    await run('sale', 'edit', saleIds[1] as string, '--group-id', groupId);
    await shop().admin('PATCH', `/groups/${groupId}`, { limitPerBuyer: 1 });
    for (const saleId of saleIds)
      expect([verdict(await shop().buy(saleId, 'ada')), await shop().audit(saleId)]).toEqual([
        '409 limit_reached',
        SOUND,
      ]);
    expect(
      (await shop().admin('POST', '/sales', { title: 'T', stock: 1, price: CNY(1), groupId: 'none' })).body.detail,
    ).toContain('not a group');
  });
});
