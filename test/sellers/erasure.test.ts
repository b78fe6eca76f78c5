import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { onEachDatabase } from '../support/backends.js';
import { CNY, inAnHour, SOUND, signToken, times, verdict } from '../support/client.js';
import { wholeFeed } from '../support/events.js';
import { useShop } from '../support/in-process.js';
import { useMailServer } from '../support/smtp.js';
import { until } from '../support/wait.js';

const smtp = useMailServer();

onEachDatabase((newAddress) => {
  const shop = useShop(async () => {
    const address = await newAddress();
    return { ...smtp().settings, ...('url' in address && { database: address.url }) };
  });

  /** All that a buyer leaves has `secret` in it. */
  async function takePart(saleId: string, buyerId: string, secret: string) {
    const headers = {
      authorization: `Bearer ${signToken({ sub: buyerId, email: `${secret}@example.com`, exp: inAnHour() })}`,
    };
    const { id } = (await shop().send('POST', `/v1/sales/${saleId}/orders`, {}, headers)).body;
    if (id)
      await shop().send(
        'PUT',
        `/v1/sales/${saleId}/orders/${id}`,
        { details: { name: secret, address: `1 ${secret} St` } },
        headers,
      );
    else await shop().send('POST', `/v1/sales/${saleId}/line`, {}, headers);
    await until(async () => (await shop().server.engine.ledger.contacts.of([{ id: id ?? '', saleId, buyerId }]))[0]);
  }

  async function everything(): Promise<string> {
    const { folder, engine } = shop().server;
    const rows = await engine.ledger.database.query('select details from doorbuster_contacts', []);
    const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
    const exported = (await shop().admin('GET', '/orders.csv')).body;
    return JSON.stringify([await shop().all('/orders'), await wholeFeed(shop()), exported, rows]) + files.join();
  }

  it('leaves nothing of one buyer, and then nothing of a sale', async () => {
    const [big, small] = [
      await shop().createSale({ price: CNY(0), stock: 150, waitlist: true }),
      await shop().createSale(),
    ];
    await takePart(big, 'ada', 'lovelace');
    await takePart(small, 'ada', 'lovelace');
    await takePart(small, 'bo', 'stays');
    await Promise.all(times(160, (i) => takePart(big, `b${i}`, `crowd${i}`)));
    expect(await everything()).toContain('lovelace');

    const erase = async (path: string) => (await shop().admin('POST', `${path}/erase`)).body.orders;
    expect([await erase('/buyers/ada'), await erase('/buyers/ada')]).toEqual([2, 0]);
    expect((await everything()).match(/lovelace/g)).toBeNull();
    expect(verdict(await shop().admin('POST', `/sales/${big}/erase`))).toBe('409 invalid_status');
    await shop().admin('POST', `/sales/${big}/end`);
    expect(await erase(`/sales/${big}`)).toBe(149);
    expect([...new Set((await everything()).match(/crowd\d|stays/g))]).toEqual(['stays']);
    expect([(await shop().sale(big)).sold, await shop().audit(big)]).toEqual([150, SOUND]);
  });

  it("ends an erased buyer's holds and places, and keeps no address from a purchase just before", async () => {
    const [held, full] = [await shop().createSale(), await shop().createSale({ stock: 0, waitlist: true })];
    await takePart(full, 'di', 'hasty');
    const token = signToken({ sub: 'di', email: 'hasty@example.com', exp: inAnHour() });
    await shop().send('POST', `/v1/sales/${held}/orders`, {}, { authorization: `Bearer ${token}` });
    await shop().admin('POST', '/buyers/di/erase');
    await shop().admin('POST', `/sales/${full}/stock`, { delta: 1 });
    await takePart(await shop().createSale(), 'later', 'other');
    expect(await shop().all('/orders?buyerId=di')).toMatchObject([{ saleId: held, status: 'cancelled' }]);
    expect((await everything()).match(/hasty/g)).toBeNull();
  });

  it('erases a sale by itself once its days have passed and its mail has gone', async () => {
    const [due, later] = [
      await shop().createSale({ price: CNY(0), eraseAfterDays: 0 }),
      await shop().createSale({ price: CNY(0), eraseAfterDays: 1 }),
    ];
    await smtp().stop();
    await takePart(due, 'cy', 'overdue');
    await takePart(later, 'cy', 'notyet');
    for (const saleId of [later, due]) await shop().admin('POST', `/sales/${saleId}/end`);
    await until(async () => (await shop().server.engine.ledger.outbox.size()) > 0);
    await shop().server.engine.erasure.pass();
    smtp().received.length = 0;
    await smtp().start();
    await smtp().mail('overdue@example.com');
    await until(async () => (await shop().all(`/sales/${due}/orders`))[0].details === null);
    await expect
      .poll(async () => [...new Set((await everything()).match(/overdue|notyet/g))], { timeout: 20_000 })
      .toEqual(['notyet']);
  });
});
