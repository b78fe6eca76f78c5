import { text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { expectAccessible, fill, hasBrowser, MARKUP, press, see, useBrowser, visit } from '../support/browser.js';
import { ADMIN_TOKEN, CNY } from '../support/client.js';
import { useShop } from '../support/in-process.js';

describe.skipIf(!hasBrowser)('the console', () => {
  const browser = useBrowser();
  const shop = useShop();
  const follow = (page: Page, name: string) => page.getByRole('link', { name, exact: true }).last().click();

  async function open(place = '', width = 1280): Promise<Page> {
    const page = await visit(browser(), { timezoneId: 'America/New_York', viewport: { width, height: 800 } });
    await page.goto(`${shop().url}/admin#${place}`);
    await fill(page, { 'Admin token': ADMIN_TOKEN });
    await press(page, 'Sign in');
    await see(page, 'Sign out');
    return page;
  }

  it('refuses a wrong token', async () => {
    const page = await visit(browser());
    await page.goto(`${shop().url}/admin`);
    await fill(page, { 'Admin token': 'guess' });
    await press(page, 'Sign in');
    await see(page, 'not the admin token');
    await expectAccessible(page);
  });

  it("makes a sale in the chosen time zone, and edits it without undoing a colleague's change", async () => {
    const page = await open('/new');
    await fill(page, {
      Title: MARKUP,
      Id: 'spring',
      Price: '99.5',
      Currency: 'cny',
      Stock: '10',
      Starts: '2031-03-09T02:30',
    });
    await press(page, 'Create sale');
    await see(page, 'is skipped in America/New_York');
    await page.getByLabel('Time zone').selectOption('Asia/Shanghai');
    await expectAccessible(page);
    await press(page, 'Create sale');
    await page.getByRole('heading', { name: MARKUP }).waitFor();
    expect(await shop().sale('spring')).toMatchObject({
      price: CNY(9950),
      stock: 10,
      startsAt: '2031-03-08T18:30:00.000Z',
    });

    await follow(page, 'Edit');
    await fill(page, { Unit: 'pair', Ends: '2031-03-10T00:00' });
    await shop().admin('PATCH', '/sales/spring', { limitPerBuyer: 4, startsAt: '2031-01-01T00:00:00Z' });
    await see(page, 'limit 4');
    await press(page, 'Save changes');
    await see(page, 'Orders a second');
    expect(await shop().sale('spring')).toMatchObject({
      unit: 'pair',
      limitPerBuyer: 4,
      startsAt: '2031-01-01T00:00:00.000Z',
      endsAt: '2031-03-09T16:00:00.000Z',
    });
    await follow(page, 'Sales');
    await see(page, 'scheduled');
    await expectAccessible(page);
  });

  it.each([1280, 390])('shows a sale live, pauses it and moves its stock, %i pixels wide', async (width) => {
    const saleId = await shop().createSale({ stock: 2 });
    const page = await open(`/sales/${saleId}`, width);
    for (const buyer of ['ada', 'ada', 'bo', 'cy', 'di']) await shop().buy(saleId, buyer);
    await expect
      .poll(() => page.locator('.bars li').allTextContents(), { timeout: 30_000 })
      .toEqual(['sold out2', 'limit reached1']);
    expect((await page.locator('.figures > div').allTextContents()).slice(0, 3)).toEqual([
      'Available0',
      'Held2',
      'Sold0',
    ]);
    await see(page, 'Sound:');
    expect(await page.locator('canvas').count()).toBe(2);
    await expectAccessible(page);

    await press(page, 'Pause');
    await see(page, 'Resume');
    await press(page, 'Change stock');
    await fill(page, { 'Units to add': '-1', Note: MARKUP });
    await press(page, 'Change stock');
    await see(page, 'Only 0 units are available');
    await fill(page, { 'Units to add': '5' });
    await press(page, 'Change stock');
    await follow(page, 'History');
    await see(page, 'buyer ada');
    await page.getByLabel('Made by').selectOption('admin');
    await expect.poll(() => page.getByRole('row').count(), { timeout: 30_000 }).toBe(4);
    expect((await page.getByRole('row').last().getByRole('cell').allTextContents()).slice(2)).toEqual([
      `sale stock changed${MARKUP}`,
      'admin',
      '+5',
      '5',
      '2',
      '0',
    ]);
    await expectAccessible(page);
  });

  it('refunds a part once though the reply is lost, records late money, and adds up the day', async () => {
    await shop().admin('POST', '/groups', { id: 'tea', title: 'Tea', limitPerBuyer: 3 });
    const saleId = await shop().createSale({ groupId: 'tea', limitPerBuyer: 3 });
    const [paid, cancelled] = [await shop().win(saleId, 'ada', { quantity: 3 }), await shop().win(saleId, 'bo')];
    await shop().admin('POST', `/orders/${paid.id}/confirm`, { reference: 'tea-1' });
    await shop().cancel(cancelled);
    const page = await open(`/orders/${paid.id}`, 390);
    await page.route('**/refund', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page, 'Refund');
    await see(page, 'has to pay it back itself');
    await fill(page, { Units: '1', Amount: '90.5' });
    await expectAccessible(page);
    await press(page, 'Refund');
    await page.getByRole('cell', { name: 'CN¥90.50' }).waitFor();
    await page.goto(`${shop().url}/admin#/orders/${cancelled.id}`);
    await see(page, `Order ${cancelled.id}`);
    await press(page, 'Record a payment');
    await fill(page, { 'Payment reference': 'tea-2' });
    await press(page, 'Record a payment');
    await see(page, 'order closed');
    const refunds = await shop().all('/refunds?groupId=tea');
    expect(refunds).toMatchObject([{ quantity: 1, amount: CNY(9050) }, { amount: CNY(9900) }]);
    for (const { id } of refunds) await shop().admin('POST', `/refunds/${id}/done`);

    await follow(page, 'Finance');
    await fill(page, { 'First day': '2020-01-01', 'Group id': 'tea' });
    await press(page, 'Find');
    await page.getByRole('row', { name: 'CNY shop 2 CN¥396.00 CN¥189.50 CN¥0.00 CN¥0.00 CN¥206.50' }).waitFor();
    await expectAccessible(page);
    await page.getByLabel('Show').selectOption('refunds');
    await press(page, 'Export CSV');
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')]);
    expect((await text(await download.createReadStream())).trim().split('\r\n')).toHaveLength(3);
  });

  it('finds, cancels, confirms, refunds and exports orders', async () => {
    const saleId = await shop().createSale();
    const [first, second] = [await shop().win(saleId, MARKUP), await shop().win(saleId, 'bo')];
    await shop().admin('PATCH', `/orders/${first.id}`, { details: { [MARKUP]: MARKUP } });
    const page = await open('/orders');
    await fill(page, { 'Order id': second.id.toLowerCase() });
    await press(page, 'Open');
    await press(page, 'Cancel order');
    await press(page, 'Cancel order');
    await see(page, 'cancelled by admin');

    await follow(page, 'Orders');
    await fill(page, { 'Buyer id': MARKUP });
    await press(page, 'Find');
    await follow(page, first.id);
    await press(page, 'Confirm payment');
    await fill(page, { 'Payment reference': 'cash-1' });
    await press(page, 'Confirm payment');
    await press(page, 'Refund');
    await page.getByLabel('Put the units back').uncheck();
    await expectAccessible(page);
    await press(page, 'Refund');
    await see(page, 'refund due');
    await expectAccessible(page);
    await follow(page, 'Refunds');
    await page.getByRole('heading', { name: 'Refunds due' }).waitFor();
    await press(page, 'Mark refunded');
    await press(page, 'Mark refunded');
    await see(page, 'Refunds due: none.');
    expect(await shop().sale(saleId)).toMatchObject({ stock: 9, available: 9 });

    await page.goto(`${shop().url}/admin/#/sales/${saleId}/orders`);
    await press(page, 'Export CSV');
    await page.getByLabel('Orders to export').selectOption('cancelled');
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')]);
    const lines = (await text(await download.createReadStream())).trim().split('\r\n');
    expect([download.suggestedFilename(), lines.length, lines[1]]).toEqual([
      `${saleId}-orders.csv`,
      2,
      expect.stringMatching(/,bo,.*-0[45]:00,/),
    ]);
  });

  it('makes a group and a draw in it, and shows the entries', async () => {
    const page = await open('/groups');
    await press(page, 'New group');
    await fill(page, { Title: 'Boots', Id: 'boots' });
    await press(page, 'New group');
    await page.getByRole('cell', { name: 'Boots' }).waitFor();
    await page.goto(`${shop().url}/admin/#/new`);
    await page.getByLabel('Allocation').selectOption('draw');
    await fill(page, {
      Title: 'Boots 42',
      Id: 'boots-42',
      Price: '1',
      Currency: 'CNY',
      Stock: '1',
      Starts: '2031-07-01T10:00',
      Group: 'boots',
    });
    await press(page, 'Create sale');
    await see(page, 'In line');
    await shop().line('POST', 'boots-42', 'ada');
    await follow(page, 'Line');
    await page.getByRole('row', { name: 'ada 1 entered' }).waitFor();
    await see(page, (await shop().sale('boots-42')).draw.commitment);
    await expectAccessible(page);
  });

  it('adds a webhook, shows why it fails, and deletes it', async () => {
    const page = await open('/webhooks');
    await press(page, 'Add webhook');
    await fill(page, { URL: `${shop().url}/nowhere` });
    await page.getByLabel('sale.created').check();
    await expectAccessible(page);
    await press(page, 'Add webhook');
    expect(await page.getByLabel('Copy it now').inputValue()).toMatch(/^whsec_/);
    await press(page, 'Done');
    await shop().createSale();
    await see(page, 'It answered 404');
    await expectAccessible(page);
    expect(await shop().all('/webhooks')).toMatchObject([{ types: ['sale.created'], status: 'failing', lag: 1 }]);
    await press(page, 'Delete');
    await press(page, 'Delete');
    await see(page, 'Webhooks: none.');
  });

  it('shows the mistakes in a file, and imports it only after a preview', async () => {
    const page = await open('/import');
    const choose = (csv: string) =>
      page.getByLabel('CSV file').setInputFiles({ name: 'sales.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) });
    await choose('id,title,stock,price,currency\ntea,Tea,many,29,CNY\n');
    await press(page, 'Preview');
    await page.getByRole('row', { name: /^2 stock "many" is not a number/ }).waitFor();
    await choose('id,title,stock,price,currency,starts\ntea,龙井,30,29,CNY,2031/7/1 10:00\n');
    await press(page, 'Preview');
    await see(page, '2031-07-01 10:00:00');
    await expectAccessible(page);
    expect((await shop().sale('tea')).code).toBe('not_found');
    await press(page, 'Import 1 sale');
    await page.getByRole('link', { name: '龙井' }).waitFor();
    expect((await shop().sale('tea')).startsAt).toBe('2031-07-01T14:00:00.000Z');
  });
});
