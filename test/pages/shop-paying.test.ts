import type { Page } from 'playwright-core';
import { describe, expect } from 'vitest';
import { expectAccessible, hasBrowser, PHONE, press, see, useBrowser, visit } from '../support/browser.js';
import { CNY, inAnHour, signToken, times } from '../support/client.js';
import { useShop } from '../support/in-process.js';
import { IN_WECHAT, paidOrder, wayToPay } from '../support/paying.js';
import { envOf, PUBLIC_URL, settingsFrom, useStandIns } from '../support/providers/all.js';
import { button, inSeconds, itWithPages, shown } from '../support/shop-page.js';
import { until } from '../support/wait.js';

const { alipay, wechat } = useStandIns();

describe.skipIf(!hasBrowser)("the buyer's page, with providers", () => {
  const browser = useBrowser();
  const withRate = (rate: string) => () => ({
    payments: settingsFrom({ ...envOf([alipay, wechat]), DOORBUSTER_WECHAT_RATE: rate }),
    publicUrl: PUBLIC_URL,
  });
  const [shop, slow] = [useShop(withRate('100')), useShop(withRate('1'))];
  const it = itWithPages(browser, shop);
  const inWeChat = { ...PHONE, userAgent: IN_WECHAT };

  /** The page is not at the public address here, so it names none to come back to. */
  const prepare = (page: Page) =>
    page.route('**/payment', (route) =>
      route.continue({ postData: { ...route.request().postDataJSON(), returnUrl: undefined } }),
    );

  it('says that the buyer is in the queue, outlasts the hold, and goes on by itself', async ({ open }) => {
    const ahead = await slow().createSale();
    const others = await Promise.all(times(7, (i) => slow().win(ahead, `b${i}`)));
    const page = await open(await slow().createSale({ holdSeconds: 5, askFor: [] }), {
      at: slow(),
      prepare,
      options: {},
    });
    await button(page, 'Buy now');
    const asked = others.map((order) => slow().askToPay(order, { provider: 'wechat' }));
    await press(page, 'Buy now');
    await press(page, 'Pay with WeChat Pay');
    await see(page, 'You are in the queue to pay');
    expect(await shown(page)).not.toContain('Time left to pay');
    await see(page, 'Scan with WeChat Pay');
    await Promise.all(asked);
  });

  it('pays inside WeChat with the openid of the token', async ({ open }) => {
    const token = signToken({ sub: 'ada', exp: inAnHour(), openid: 'oUpF8' });
    const page = await open(await shop().createSale({ askFor: [] }), { token, prepare, options: inWeChat });
    await page.exposeFunction('takeMoney', (params: object) =>
      shop()
        .notify('wechat', wechat.notice(wechat.payWithParams(params)))
        .then(() => {}),
    );
    await page.evaluate(`{
      let calls = 0;
      window.WeixinJSBridge = { invoke: (name, params, done) => calls++ === 0
        ? done({ err_msg: 'get_brand_wcpay_request:cancel' })
        : takeMoney(params).then(() => done({ err_msg: 'get_brand_wcpay_request:ok' })) };
    }`);
    await press(page, 'Buy now');
    await press(page, 'Pay with WeChat Pay');
    await see(page, 'The payment was not finished');
    expect(await shown(page)).not.toMatch(/Alipay|another browser/);
    await press(page, 'Pay with WeChat Pay');
    await see(page, 'It is yours.');
  });

  it('tells a buyer with no openid before the sale, and signs them in elsewhere, but no friend', async ({
    open,
    onTestFinished,
  }) => {
    const page = await open(await shop().createSale({ startsAt: inSeconds(600) }), { options: inWeChat });
    await see(page, 'You cannot pay with Alipay or WeChat Pay inside WeChat');
    await press(page, 'Go on in another browser');
    await see(page, 'do not share it');
    await expectAccessible(page);
    const [friend, own] = [
      await visit(browser(), inWeChat, onTestFinished),
      await visit(browser(), PHONE, onTestFinished),
    ];
    for (const other of [friend, own]) await other.goto(page.url());
    await button(own, 'Sign out');
    await button(friend, 'Sign in');
    expect([own.url(), friend.url(), await shown(own)].join()).not.toMatch(/hand-off|inside WeChat/);
  });

  it('says that money is back only once it is, and which units are kept', async ({ open }) => {
    const { order } = await paidOrder(shop(), alipay, await shop().createSale({ limitPerBuyer: 3, askFor: [] }), 3);
    const page = await open(order.saleId);
    await shop().refund(order, { quantity: 1, amount: CNY(9000) });
    await until(async () => (await shop().order(order.id)).refunds[0].status === 'done');
    alipay.refunds = 'refused';
    await page.reload();
    for (const text of ['You keep 2 of the 3.', '¥90 has been refunded.']) await see(page, text);
    await shop().refund(order);
    await page.reload();
    await see(page, 'A refund of CN¥207 is due to you');
    expect(await shown(page)).not.toMatch(/order was refunded|Refunded/);
    await expectAccessible(page);
    alipay.finishRefunds();
    await see(page, 'This order was refunded.');
  });

  it('tells a late payer of their money, in the list of orders too', async ({ open }) => {
    const saleId = await shop().createSale({ stock: 1, holdSeconds: 2 });
    const order = await shop().win(saleId, 'ada');
    const url = await wayToPay(shop(), order, alipay);
    await until(async () => (await shop().sale(saleId)).held === 0);
    await shop().admin('POST', `/sales/${saleId}/stock`, { delta: -1 });
    await shop().notify('alipay', alipay.notice(alipay.pay(url)));
    const page = await open(saleId);
    const told = 'Your payment came too late to keep the order. CN¥99 has been refunded.';
    await see(page, told);
    await page.getByRole('link', { name: 'My orders' }).click();
    await page.getByRole('link', { name: told }).waitFor();
  });
});
