import { describe, expect, it } from 'vitest';
import { onEachDatabase } from '../support/backends.js';
import { type Client, CNY, type Json, SOUND, tally, times, verdict } from '../support/client.js';
import { drawByTheDocs, sha } from '../support/draws.js';
import { wholeFeed } from '../support/events.js';
import { useShop } from '../support/in-process.js';
import { runCli } from '../support/instance.js';
import { until } from '../support/wait.js';

const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();
const ordersOf = async (shop: Client, saleId: string) =>
  (await shop.all(`/sales/${saleId}/orders`))
    .filter(({ status }) => status !== 'failed')
    .map(({ buyerId, quantity, status }) => `${buyerId} ${quantity} ${status}`);

onEachDatabase((newAddress) => {
  const shop = useShop(async () => {
    const address = await newAddress();
    return 'url' in address ? { database: address.url } : {};
  });
  const standing = async (saleId: string, buyerId: string) => (await shop().line('GET', saleId, buyerId)).body;
  const startNow = (saleId: string) => shop().admin('PATCH', `/sales/${saleId}`, { startsAt: '2020-01-01T00:00:00Z' });

  describe('a waitlist', () => {
    it('gives each unit that is cancelled, refunded, added or expired to the next in line, in the same commit', async () => {
      const saleId = await shop().createSale({ stock: 2, waitlist: true });
      const [ada, bo] = [await shop().win(saleId, 'ada'), await shop().win(saleId, 'bo')];
      for (const [i, buyer] of ['c', 'd', 'gone', 'e', 'f', 'g'].entries()) {
        expect(await shop().line('POST', saleId, buyer)).toMatchObject({
          status: 201,
          body: { status: 'waiting', position: i + 1, orderId: null },
        });
      }
      expect((await shop().line('DELETE', saleId, 'gone')).body.status).toBe('left');
      expect(await shop().line('POST', saleId, 'e')).toMatchObject({ status: 200, body: { position: 3 } });

      await shop().cancel(ada);
      await shop().admin('POST', `/orders/${bo.id}/confirm`, { reference: bo.id });
      await shop().admin('POST', `/orders/${bo.id}/refund`);
      await shop().admin('PATCH', `/sales/${saleId}`, { holdSeconds: 1 });
      expect((await shop().admin('POST', `/sales/${saleId}/stock`, { delta: 1 })).body).toMatchObject({
        available: 0,
        inLine: 2,
      });
      await until(async () => (await standing(saleId, 'g')).status === 'served');
      expect((await ordersOf(shop(), saleId)).slice(0, 6)).toEqual([
        'ada 1 cancelled',
        'bo 1 refunded',
        'c 1 held',
        'd 1 held',
        'e 1 expired',
        'f 1 expired',
      ]);

      const events = (await wholeFeed(shop())).filter((event) => event.saleId === saleId);
      const first = events.findIndex(({ type }) => type === 'order.cancelled');
      const [cancelled, held, served] = events.slice(first);
      expect([held.type, served]).toMatchObject([
        'order.held',
        { type: 'line.served', actor: 'system', data: { id: (await standing(saleId, 'c')).orderId, buyerId: 'c' } },
      ]);
      expect(served.id.split('-')[0]).toBe(cancelled.id.split('-')[0]);
      expect(await shop().audit(saleId)).toEqual(SOUND);
    });

    it('lets nobody who hammers the button, or pays late, take a unit first', async () => {
      const saleId = await shop().createSale({ stock: 1, waitlist: true });
      let order = await shop().win(saleId, 'w0');
      for (let i = 1; i <= 11; i++) await shop().line('POST', saleId, `w${i}`);
      let isOn = true;
      const hammers = times(5, async (i) => {
        const verdicts = new Set<string>();
        while (isOn) verdicts.add(verdict(await shop().buy(saleId, `bot${i}`, { key: 'k' })));
        return [...verdicts];
      });
      for (let i = 1; i <= 10; i++) {
        await shop().cancel(order);
        order = await shop().order((await standing(saleId, `w${i}`)).orderId);
      }
      isOn = false;
      expect(await Promise.all(hammers)).toEqual(times(5, () => ['409 sold_out']));
    });

    it('gives what is free to someone who wants more, waits out a pause, and closes at the end', async () => {
      const saleId = await shop().createSale({ stock: 0, waitlist: true, limitPerBuyer: 3 });
      for (const buyer of ['ada', 'bo', 'cy']) await shop().line('POST', saleId, buyer, { quantity: 3 });
      await shop().admin('PATCH', `/sales/${saleId}`, { paused: true });
      expect((await shop().admin('POST', `/sales/${saleId}/stock`, { delta: 4 })).body.available).toBe(4);
      await shop().admin('PATCH', `/sales/${saleId}`, { paused: false });
      expect(await ordersOf(shop(), saleId)).toEqual(['ada 3 held', 'bo 1 held']);
      await shop().admin('PATCH', `/sales/${saleId}`, {
        startsAt: '2020-01-01T00:00:00Z',
        endsAt: '2020-01-02T00:00:00Z',
      });
      expect((await shop().admin('POST', `/sales/${saleId}/stock`, { delta: 1 })).body.available).toBe(1);
      expect(await standing(saleId, 'cy')).toMatchObject({ status: 'closed', position: null });
    });

    it('serves more than one transaction holds, strictly in order', async () => {
      const saleId = await shop().createSale({ stock: 0, waitlist: true, price: CNY(0) });
      const { engine } = shop().server;
      const sale = await engine.catalog.find(saleId);
      await Promise.all(times(1300, (i) => sale && engine.lines.join(sale, { buyerId: `w${i}`, quantity: 1 })));
      await shop().admin('POST', `/sales/${saleId}/stock`, { delta: 1200 });
      expect(verdict(await shop().buy(saleId, 'quick', { key: 'k' }))).toBe('409 sold_out');
      await until(async () => (await shop().sale(saleId)).sold === 1200);
      expect(await ordersOf(shop(), saleId)).toEqual(times(1200, (i) => `w${i} 1 confirmed`));
      expect([(await standing(saleId, 'w1299')).position, await shop().audit(saleId)]).toEqual([100, SOUND]);
    });

    it('answers a join that cannot be, and changes nothing', async () => {
      const [plain, open] = [
        await shop().createSale({ stock: 0 }),
        await shop().createSale({ stock: 1, waitlist: true }),
      ];
      const replies = [await shop().line('POST', plain, 'ada'), await shop().line('POST', open, 'ada')];
      await shop().win(open, 'ada');
      replies.push(
        await shop().line('POST', open, 'ada'),
        await shop().line('POST', open, 'bo', { quantity: 2 }),
        await shop().line('POST', open, 'bo', { quantity: 0 }),
      );
      replies.push(
        await shop().line('GET', open, 'bo'),
        await shop().line('DELETE', open, 'bo'),
        await shop().get(`/v1/sales/${open}/draw`),
      );
      expect(replies.map(({ body }) => body.code)).toEqual([
        'no_line',
        'in_stock',
        'limit_reached',
        'limit_reached',
        'invalid_request',
        ...times(3, () => 'not_found'),
      ]);
      expect([await shop().all(`/sales/${open}/line`), (await shop().all(`/sales/${open}/journal`)).length]).toEqual([
        [],
        2,
      ]);
    });
  });

  describe('a draw', () => {
    it('serves its entries in an order that anyone can recompute, and the rest become the waitlist', async () => {
      const saleId = await shop().createSale({ stock: 5, allocation: 'draw', startsAt: inAnHour() });
      const publicDraw = async (query = '') => (await shop().get(`/v1/sales/${saleId}/draw${query}`)).body;
      const { commitment } = await publicDraw();
      const buyers = times(40, (i) => `entrant-${i}`);
      const entries = await Promise.all([...buyers, ...buyers].map((buyer) => shop().line('POST', saleId, buyer)));
      expect(tally(entries)).toEqual({ 200: 40, 201: 40 });
      await shop()
        .line('POST', saleId, 'gone')
        .then(() => shop().line('DELETE', saleId, 'gone'));
      expect(verdict(await shop().buy(saleId, 'quick'))).toBe('409 not_started');
      const shownBefore = JSON.stringify([
        await publicDraw(),
        await shop().sale(saleId),
        await wholeFeed(shop()),
        await shop().all(`/sales/${saleId}/journal`),
      ]);

      await startNow(saleId);
      expect(verdict(await shop().buy(saleId, 'quick', { key: 'k' }))).toMatch(/409 (not_started|sold_out)/);
      expect(verdict(await shop().line('POST', saleId, 'late'))).toBe('409 draw_closed');
      const { seed, items } = await until(async () => ((await publicDraw()).seed ? publicDraw() : undefined));
      expect([shownBefore.includes(seed), JSON.stringify(await publicDraw()).includes('entrant-')]).toEqual([
        false,
        false,
      ]);

      const tickets: number[] = entries.slice(0, 40).map(({ body }) => body.ticket);
      const order = drawByTheDocs(seed, tickets).map(({ ticket }) => ticket);
      expect([sha(seed), items.map(({ ticket }: Json) => ticket)]).toEqual([commitment, order]);
      const ranked = order.map((ticket) => buyers[tickets.indexOf(ticket)] as string);
      expect(await ordersOf(shop(), saleId)).toEqual(ranked.slice(0, 5).map((buyer) => `${buyer} 1 held`));
      expect(await standing(saleId, ranked[6] as string)).toMatchObject({
        status: 'waiting',
        position: 2,
        ticket: order[6],
      });
      await shop().cancel(await shop().order((await standing(saleId, ranked[0] as string)).orderId));
      expect([
        (await standing(saleId, ranked[5] as string)).status,
        (await publicDraw('?limit=30')).next,
        await shop().audit(saleId),
      ]).toEqual(['served', '30', SOUND]);

      const verify = (...flags: string[]) =>
        runCli(['draw', 'verify', saleId, '--url', shop().url, ...flags], { DOORBUSTER_ADMIN_TOKEN: undefined });
      const [good, bad] = await Promise.all([
        verify('--commitment', commitment, '--ticket', String(order[6])),
        verify('--commitment', sha('other')),
      ]);
      expect([good.code, good.stdout, bad.code]).toEqual([0, expect.stringContaining('position 7'), 1]);
    });

    it('sells what its entries leave, and cannot be called off or made too late', async () => {
      const saleId = await shop().createSale({ stock: 2, allocation: 'draw', startsAt: inAnHour() });
      await shop().line('POST', saleId, 'ada');
      expect(verdict(await shop().admin('PATCH', `/sales/${saleId}`, { allocation: 'first_come' }))).toBe(
        '400 invalid_request',
      );
      expect(
        (await shop().admin('POST', '/sales', { title: 'T', stock: 1, price: CNY(1), allocation: 'draw' })).body.detail,
      ).toContain('in the future');
      await startNow(saleId);
      await until(async () => (await shop().buy(saleId, 'bo')).status === 201);
      expect(await ordersOf(shop(), saleId)).toEqual(['ada 1 held', 'bo 1 held']);
      expect((await shop().admin('PATCH', `/sales/${saleId}`, { startsAt: inAnHour() })).body.detail).toContain(
        'the draw has been held',
      );
    });
  });
});
