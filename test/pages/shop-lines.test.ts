import { describe, expect } from 'vitest';
import { expectAccessible, fill, hasBrowser, press, see, useBrowser } from '../support/browser.js';
import { tokenOf } from '../support/client.js';
import { sha } from '../support/draws.js';
import { useShop } from '../support/in-process.js';
import { button, doubleTap, expectOnScreen, inSeconds, itWithPages, shown } from '../support/shop-page.js';

describe.skipIf(!hasBrowser).concurrent("groups, waitlists and draws on the buyer's page", () => {
  const shop = useShop(() => ({ demo: true }));
  const it = itWithPages(useBrowser(), shop);
  const addStock = (saleId: string, delta = 1) => shop().admin('POST', `/sales/${saleId}/stock`, { delta });
  const edit = (saleId: string, change: object) => shop().admin('PATCH', `/sales/${saleId}`, change);
  const soldOut = (fields: object = {}) => shop().createSale({ stock: 0, waitlist: true, ...fields });
  const newDraw = (fields: object = {}) =>
    shop().createSale({ allocation: 'draw', startsAt: inSeconds(3000), ...fields });

  it('joins once on a double tap, asks before leaving, and tells of a turn that came first', async ({ open }) => {
    const saleId = await soldOut();
    const page = await open(saleId);
    await doubleTap(page, 'Join the waitlist', 150);
    await expectOnScreen(page, 'You are number 1 in line.');
    await press(page, 'Leave');
    await press(page, 'Keep it');
    expect(await shop().all(`/sales/${saleId}/line`)).toMatchObject([{ status: 'waiting' }]);

    await press(page, 'Leave');
    await page.route('**/line', (route) => addStock(saleId).then(() => route.continue()));
    await press(page, 'Leave');
    await see(page, 'Your turn came before you could leave.');
    await see(page, 'You got it!');
  });

  it('tells a served buyer in a second browser, and after a lost reply, why they got fewer', async ({ open }) => {
    const saleId = await soldOut({ limitPerBuyer: 3 });
    const [page, other] = await Promise.all([open(saleId), open(saleId)]);
    await button(other, 'Join the waitlist');
    await page.route('**/line', async (route) => {
      await route.fetch();
      await route.fulfill({ status: 504, headers: { 'retry-after': '600' } });
    });
    await fill(page, { Quantity: '3' });
    await press(page, 'Join the waitlist');
    await see(page, 'You are number 1 in line.');
    await addStock(saleId);
    for (const one of [page, other]) await expectOnScreen(one, 'You asked for 3, but only 1 could be had');
    expect(await shown(page)).not.toContain('cannot be reached');
  });

  it('tells a buyer who is served once an ended sale is extended', async ({ open }) => {
    const saleId = await soldOut({ startsAt: inSeconds(-60) });
    await shop().line('POST', saleId, 'ada');
    await edit(saleId, { endsAt: inSeconds(-1) });
    await addStock(saleId, 5);
    const page = await open(saleId);
    await see(page, 'The sale ended before your turn came.');
    await edit(saleId, { endsAt: null });
    await see(page, 'You got it!');
  });

  it('shows the size that was won on the others, also in an unlisted group', async ({ open }) => {
    const { id: groupId } = (await shop().admin('POST', '/groups', { title: 'Boots' })).body;
    const size = (unit: string, stock: number) =>
      soldOut({ groupId, unit, stock, title: `Boots ${unit}`, visibility: 'unlisted' });
    const [won, waited] = [await size('41', 1), await size('42', 0), await size('43', 5)];
    await shop().line('POST', waited, 'ada');
    const { id } = await shop().win(won, 'ada');
    const page = await open(waited);
    await expectOnScreen(page, 'You got Boots 41. Pay in time');
    await page.getByRole('link', { name: '41 To pay', exact: true }).waitFor();
    await shop().admin('POST', `/orders/${id}/confirm`, { reference: id });
    await page.getByRole('link', { name: '41 Yours', exact: true }).waitFor();
    await see(page, 'your turn here will pass');
    expect(await shown(page)).not.toContain('your order appears here');
    await expectAccessible(page);
    await page.getByRole('link', { name: '43', exact: true }).click();
    await button(page, 'You have your share', true);
    await see(page, 'Boots 41 is yours');
  });

  it('names the bound on joins', async ({ open }) => {
    const saleId = await soldOut();
    for (let i = 0; i < 20; i++) await shop().line(i % 2 ? 'DELETE' : 'POST', saleId, 'ada');
    const page = await open(saleId);
    await press(page, 'Join the waitlist');
    await see(page, 'You have joined this line too often');
  });

  it('says that a draw is paused, and lists entries and places with the orders', async ({ open }) => {
    const [draw, waitlist] = [await newDraw({ title: 'Watch' }), await soldOut({ title: 'Tea' })];
    await shop().line('POST', waitlist, 'keen');
    const page = await open(draw, { token: tokenOf('keen') });
    await press(page, 'Enter the draw');
    await expectOnScreen(page, 'Your ticket is number 1.');
    await edit(draw, { paused: true });
    await see(page, 'The sale is paused. You keep your place');
    await see(await open(draw), 'The draw is paused');
    await page.getByRole('link', { name: 'My orders' }).click();
    await page.getByRole('link', { name: /Watch.*In the draw.*ticket is number 1/ }).waitFor();
    await page.getByRole('link', { name: /Tea.*number 1 in line/ }).waitFor();
    await expectAccessible(page);
  });

  it('checks a draw in the browser, and tells a latecomer who gets returned units', async ({ open }) => {
    const saleId = await newDraw({ stock: 1, showStock: false });
    for (const buyerId of ['b1', 'b2', 'ada']) await shop().line('POST', saleId, buyerId);
    const page = await open(saleId);
    await see(page, 'Your ticket is number 3.');
    await edit(saleId, { startsAt: inSeconds(0), paused: true });
    await press(page, 'Check the draw');
    await see(page, 'The draw checks out.');
    const { body: draw } = await shop().get(`/v1/sales/${saleId}/draw`);
    const { position } = draw.items.find(({ ticket }: { ticket: number }) => ticket === 3);
    await see(page, `Your ticket, number 3, was drawn in position ${position}.`);
    await see(page, 'that this browser saw before the draw');
    await expectAccessible(page);
    await press(page, 'Close');
    await press(page, 'Leave');
    await see(page, 'You cannot get it back.');
    await press(page, 'Keep it');

    // A seed of the shop's choosing, with a commitment to match.
    await page.route('**/draw?*', (route) =>
      route.fulfill({ json: { ...draw, seed: 'other', commitment: sha('other') } }),
    );
    await press(page, 'Check the draw');
    await see(page, 'The draw does not check out.');
    await see(page, 'The seed is not the one that was committed to.');

    await edit(saleId, { paused: false });
    const late = await open(saleId, { token: tokenOf('late') });
    await see(late, 'go to those who are in line already');
    expect(await shown(late)).not.toContain('opens again');
  });
});
