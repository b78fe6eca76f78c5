import { describe, expect } from 'vitest';
import { expectAccessible, fill, hasBrowser, press, see, useBrowser } from '../support/browser.js';
import { CNY, inAnHour, signToken, tokenOf } from '../support/client.js';
import { startShop, useShop } from '../support/in-process.js';
import {
  ADA,
  button,
  expectOnScreen,
  inSeconds,
  itWithPages,
  payInSandbox,
  SHOWN,
  secondTab,
  shown,
  signInWith,
} from '../support/shop-page.js';
import { until } from '../support/wait.js';

const ADAS = /Lovelace|13800138000|Secret Street|It is yours|You got it/;

describe.skipIf(!hasBrowser).concurrent('buyers who share a browser', () => {
  const browser = useBrowser({ keepsPagesForBack: true });
  const shop = useShop(() => ({ demo: true }));
  const it = itWithPages(browser, shop);
  const ordersOf = (saleId: string) => shop().all(`/sales/${saleId}/orders`);

  it('see nothing of the last one, in this tab or an older one', async ({ open }) => {
    const saleId = await shop().createSale({ limitPerBuyer: 2 });
    const page = await open(saleId);
    await press(page, 'Buy now');
    await payInSandbox(page);
    const older = await secondTab(page);
    await older.getByText('Your details').click();
    await fill(older, { Address: '12 Secret Street, typed and not saved' });
    expect(await shown(older)).toMatch(ADAS);

    await press(page, 'Sign out');
    await button(older, 'Sign in to buy');
    await press(page, 'Sign in');
    await fill(page, { 'Your name': 'bo' });
    await page.keyboard.press('Enter');
    for (const tab of [page, older]) {
      await button(tab, 'Buy now');
      expect(await shown(tab)).not.toMatch(ADAS);
      expect(await tab.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toMatch(ADAS);
    }
    await press(older, 'Buy now');
    await see(page, 'You got it!');
    expect((await ordersOf(saleId)).map(({ buyerId }) => buyerId)).toEqual(['ada', 'bo']);
  });

  it('see nothing of the last one in a page that Back brings from the cache', async ({ open }) => {
    const saleId = await shop().createSale();
    const { id } = await shop().win(saleId, 'ada');
    await shop().admin('PATCH', `/orders/${id}`, { details: { name: ADA.Name } });
    const page = await open(saleId);
    await see(page, 'You got it!');
    // What the page holds when it is first drawn again.
    await page.evaluate(`addEventListener('pageshow', ({ persisted }) =>
      requestAnimationFrame(() => { window.restored = { persisted, text: ${SHOWN} }; }))`);
    await page.goto(`${shop().url}/?orders#token=${tokenOf('bo')}`);
    await see(page, 'You have no orders yet.');

    // Playwright loses track of a page that comes from the cache.
    const devTools = await page.context().newCDPSession(page);
    const run = async (expression: string) =>
      (await devTools.send('Runtime.evaluate', { expression, returnByValue: true }).catch(() => undefined))?.result
        .value;
    await run('history.back()');
    await until(() => run('window.restored'));
    expect(await run('window.restored')).toEqual({ persisted: true, text: expect.not.stringMatching(ADAS) });
    await until(async () => /bo.*Buy now/.test(await run(SHOWN)));
  });

  it("do not inherit a purchase that is still being tried, whatever the shop's claim for their id", async ({
    open,
    onTestFinished,
  }) => {
    const at = await startShop({ jwtSubjectClaim: 'uid' });
    onTestFinished(() => at.server.stop());
    const withId = (digits: string) => signToken(`{"sub":"shop","uid":${digits},"exp":${inAnHour()}}`);
    const saleId = await at.createSale();
    const page = await open(saleId, { at, token: withId('9007199254740992') });
    const tries: (string | undefined)[] = [];
    await page.route('**/orders', (route) => tries.push(route.request().headers().authorization) && route.abort());
    await press(page, 'Buy now');
    await see(page, 'Still trying.');
    await signInWith(page, withId('9007199254740993'));
    await button(page, 'Buy now');
    await page.unrouteAll();
    await page.waitForTimeout(2000);
    await page.reload();
    await button(page, 'Buy now');
    expect([new Set(tries).size, await at.all(`/sales/${saleId}/orders`)]).toEqual([1, []]);
  });

  it("keep a newer token when an older one's request is refused", async ({ open }) => {
    const saleId = await shop().createSale();
    const older = await open(saleId);
    await button(older, 'Buy now');
    // The older tab hears of nothing before its 401, as when it was frozen.
    await older.evaluate(`fetch = ((real) => (url, init) => {
      if (init.method !== 'POST') return real(url, init);
      const text = async () => {
        localStorage.setItem('doorbuster.token', '${tokenOf('bo')}');
        return '{"code":"unauthorized"}';
      };
      return Promise.resolve({ status: 401, headers: new Headers(), text });
    })(fetch); 0`);
    await press(older, 'Buy now');
    await older.getByText('bo', { exact: true }).waitFor();
    await (await secondTab(older)).getByText('bo', { exact: true }).waitFor();
  });

  it('are told when their sign-in has run out, and get their order and typing back', async ({ open }) => {
    const saleId = await shop().createSale({ stock: 1 });
    await shop().win(saleId, 'ada');
    const page = await open(saleId);
    await fill(page, ADA);
    await signInWith(page, signToken({ sub: 'ada', exp: Date.now() / 1000 + 2 }));
    await expectOnScreen(page, 'Your sign-in has expired.');
    await page.reload();
    await see(page, 'Your sign-in has expired.');
    expect(await shown(page)).not.toMatch(/Sign out|Lovelace/);
    await expectAccessible(page);
    await signInWith(page, signToken({ sub: 'ada', exp: inAnHour() }, 'another secret'));
    await until(() => page.evaluate(`localStorage.getItem('doorbuster.token') === 'refused'`));
    await signInWith(page, tokenOf('ada'));
    await see(page, 'You got it!');
    expect(await shown(page)).toContain(ADA.Address);
  });

  it('are warned of a sign-in that ends before the start', async ({ open }) => {
    await see(
      await open(await shop().createSale({ startsAt: inSeconds(7200) })),
      'Your sign-in ends before this starts',
    );
  });

  it('can buy in a browser that blocks storage', async ({ open }) => {
    const block = `for (const area of ['localStorage', 'sessionStorage'])
      Object.defineProperty(window, area, { get() { throw new DOMException('Access is denied', 'SecurityError'); } })`;
    const saleId = await shop().createSale({ price: CNY(0), askFor: ['name', 'address'] });
    const page = await open(saleId, { prepare: (blank) => blank.addInitScript(block) });
    await press(page, 'Claim now');
    await expectOnScreen(page, 'the shop needs your details');
    await fill(page, { Name: ' 张伟 ', Address: '杭州' });
    await press(page, 'Save');
    await see(page, 'Saved.');
    expect(await ordersOf(saleId)).toMatchObject([{ status: 'confirmed', details: { name: '张伟', address: '杭州' } }]);
    await page.goto(`${shop().url}/admin/`);
    await see(page, 'Admin token');
  });
});
