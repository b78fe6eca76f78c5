import { describe, expect, it, onTestFinished } from 'vitest';
import { onEachDatabase } from '../support/backends.js';
import { type Client, CNY, inAnHour, signToken, times } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { startShop, useShop } from '../support/in-process.js';
import { runCli } from '../support/instance.js';
import { startMailServer, useMailServer } from '../support/smtp.js';
import { until } from '../support/wait.js';

async function act(shop: Client, name: string, path: string, claims = {}) {
  const token = signToken({ sub: name, email: `${name}@example.com`, exp: inAnHour(), ...claims });
  return (await shop.send('POST', `/v1/sales/${path}`, {}, { authorization: `Bearer ${token}` })).body;
}
const waiting = async (shop: Client) => (await shop.admin('GET', '/mail')).body.waiting;

onEachDatabase((newAddress) => {
  const smtp = useMailServer();
  const shop = useShop(async () => {
    const address = await newAddress();
    return { ...smtp().settings, ...('url' in address && { database: address.url }) };
  });

  it('takes the address again when the buyer pays, in case it was lost with the purchase', async () => {
    const saleId = await shop().createSale({ checkoutUrl: 'https://shop.example/pay' });
    const order = await shop().win(saleId, 'late');
    await act(shop(), 'late', `${saleId}/orders/${order.id}/payment`);
    await shop().admin('POST', `/orders/${order.id}/confirm`, { reference: 'late' });
    expect((await smtp().mail('late@example.com')).text).toContain(order.id);
    smtp().received.length = 0;
  });

  it("tells a shop's buyer of their turn, their order and their refund, in their language", async () => {
    await shop().admin('PATCH', '/brand', { name: '茶馆', contact: 'help@shop.example', timeZone: 'Asia/Shanghai' });
    const saleId = await shop().createSale({ title: 'Tea\r\nBcc: x@example.com', stock: 1, waitlist: true });
    const first = await act(shop(), 'ada', `${saleId}/orders`);
    await act(shop(), 'mei', `${saleId}/line`, { locale: 'zh-CN' });
    await shop().cancel(first);
    const turn = await smtp().mail('mei@example.com');
    const [order] = await shop().all(`/sales/${saleId}/orders?status=held`);
    const clock = new Date(Date.parse(order.expiresAt) + 8 * 3_600_000).toISOString().slice(11, 16).replace(/^0/, '');
    expect(turn).toMatchObject({
      from: '茶馆 <drop@shop.example>',
      replyTo: 'help@shop.example',
      subject: '轮到你了：Tea Bcc: x@example.com',
    });
    expect(turn.text).toContain(`${clock} (UTC+8)`);
    expect(turn.text).toContain(`https://drop.example/?sale=${saleId}&order=${order.id}`);

    await shop().admin('POST', `/orders/${order.id}/confirm`, { reference: 'r' });
    expect((await smtp().mail('mei@example.com', 2)).text).toContain('合计：99.00 CNY');
    const { refunds } = (await shop().refund(order, { amount: CNY(500) })).body;
    await shop().admin('POST', `/refunds/${refunds[0].id}/done`);
    expect((await smtp().mail('mei@example.com', 3)).text).toContain('已退款 5.00 CNY');
    expect(smtp().received).toHaveLength(3);
  });

  it('says that an order is still to be paid when money of the wrong amount goes back', async () => {
    const { id } = await act(shop(), 'short', `${await shop().createSale()}/orders`);
    await shop().admin('POST', `/orders/${id}/confirm`, { reference: 'too little', amount: CNY(100) });
    const { refunds } = (await shop().admin('GET', `/orders/${id}`)).body;
    await shop().admin('POST', `/refunds/${refunds[0].id}/done`);
    expect((await smtp().mail('short@example.com')).text).toMatch(/1\.00 CNY could not be used.*still held/s);
  });

  it('lets no address hold up another, and mails nobody in a test sale', async () => {
    const [saleId, testId] = [
      await shop().createSale({ price: CNY(0) }),
      await shop().createSale({ price: CNY(0), test: true }),
    ];
    await act(shop(), 'tester', `${testId}/orders`);
    await act(shop(), 'unproven', `${saleId}/orders`, { email_verified: false });
    for (const name of ['nobody', 'full', 'cy']) await act(shop(), name, `${saleId}/orders`);
    await smtp().mail('cy@example.com');
    await expect
      .poll(async () => (await shop().admin('GET', '/mail')).body, { timeout: 20_000 })
      .toMatchObject({
        waiting: 1,
        lastFailure: { message: expect.stringContaining('4.2.2 <address> is full') },
      });
    smtp().isFull = false;
    await smtp().mail('full@example.com');
    const unwanted = ['tester', 'unproven'].flatMap((name) => smtp().to(`${name}@example.com`));
    expect([unwanted, smtp().refused.filter((to) => to.startsWith('nobody'))]).toEqual([[], ['nobody@example.com']]);
  });
});

describe.concurrent('a mail server in trouble', () => {
  it('delays no sale and loses no mail, also over a restart', async ({ onTestFinished }) => {
    const smtp = await startMailServer();
    await smtp.stop();
    const settings = { ...smtp.settings, data: tempFolder() };
    const first = await startShop(settings);
    const saleId = await first.createSale({ price: CNY(0), stock: 30 });
    await Promise.all(times(30, (i) => act(first, `b${i}`, `${saleId}/orders`)));
    await until(
      async () => (await first.admin('GET', '/mail')).body.lastFailure !== null && (await waiting(first)) === 30,
    );
    await first.server.stop();
    await smtp.start();
    const second = await startShop(settings);
    onTestFinished(() => second.server.stop().then(() => smtp.stop()));
    await until(async () => (await waiting(second)) === 0);
    expect(smtp.received.map(({ to }) => to).sort()).toEqual(times(30, (i) => `b${i}@example.com`).sort());
  });

  it('sends a sign-in code before the mail that is waiting', async ({ onTestFinished }) => {
    const smtp = await startMailServer();
    const shop = await startShop({ ...smtp.settings, smtp: `${smtp.url}?maxConnections=1`, signIn: 'email' });
    onTestFinished(() => shop.server.stop().then(() => smtp.stop()));
    let release = () => {};
    smtp.hold = new Promise<void>((resolve) => {
      release = resolve;
    });
    const saleId = await shop.createSale({ price: CNY(0) });
    await Promise.all(times(10, (i) => act(shop, `b${i}`, `${saleId}/orders`)));
    await until(() => smtp.held > 0);
    await shop.send('POST', '/v1/sign-in/code', { email: 'late@example.com' });
    release();
    await until(() => smtp.received.length === 11);
    expect(smtp.received[1]?.to).toBe('late@example.com');
  });
});

it('has the doctor check the mail server, and refuses settings that cannot work', async () => {
  const smtp = await startMailServer();
  onTestFinished(() => smtp.stop());
  const examine = async (url: string) =>
    (await runCli(['doctor', '--data', tempFolder()], { DOORBUSTER_SMTP: url })).stdout;
  const [good, bad] = await Promise.all([examine(smtp.url), examine(smtp.url.replace('pass%2Fword', 'guessed'))]);
  expect([good, bad, bad.includes('guessed')]).toEqual([
    expect.stringMatching(/ok +Mail/),
    expect.stringMatching(/fail +Mail .*535/),
    false,
  ]);
  expect((await runCli(['serve', '--sign-in', 'email'])).stderr).toContain('needs DOORBUSTER_SMTP');
});

it('shows its mail in the demo', async () => {
  const shop = await startShop({ demo: true });
  onTestFinished(() => shop.server.stop());
  const { token } = (await shop.send('POST', '/v1/demo/sign-in', { name: 'Ada' })).body;
  await shop.send('POST', '/v1/sales/coupon/orders', {}, { authorization: `Bearer ${token}` });
  await expect
    .poll(async () => (await shop.get('/v1/demo/mail')).body.items, { timeout: 20_000 })
    .toMatchObject([{ to: 'ada@example.com', subject: expect.stringContaining('confirmed') }]);
});
