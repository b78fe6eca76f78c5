import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { fill, PHONE, press, see, visit } from './browser.js';
import { type Client, tokenOf } from './client.js';

export const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();
export const ADA = { Name: 'Ada Lovelace', Phone: '13800138000', Address: '12 Secret Street' };

interface Opening {
  /** Null for a visitor who is not signed in. */
  token?: string | null;
  options?: BrowserContextOptions;
  at?: Client;
  /** Before the page loads. */
  prepare?(page: Page): Promise<unknown>;
}

/** An `it` whose tests get `open`, for a sale's page in a browser of its own. They mostly wait, so they can run at once. */
export function itWithPages(browser: () => Browser, shop: () => Client) {
  return it.extend<{ open(saleId: string, opening?: Opening): Promise<Page> }>({
    open: ({ onTestFinished }, use) =>
      use(async (saleId, { token = tokenOf('ada'), options = PHONE, at = shop(), prepare } = {}) => {
        const page = await visit(browser(), options, onTestFinished);
        await prepare?.(page);
        await page.goto(`${at.url}/?sale=${saleId}${token === null ? '' : `#token=${token}`}`);
        return page;
      }),
  });
}

export async function secondTab(page: Page): Promise<Page> {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  return tab;
}

/** With no reload, as when the shop's link is followed in the same tab. */
export const signInWith = (page: Page, token: string) => page.evaluate(`location.hash = 'token=${token}'`);

export async function payInSandbox(page: Page, details: Record<string, string> = ADA): Promise<void> {
  await fill(page, details);
  await press(page, 'Pay with the sandbox');
  await press(page, 'Pay');
  await see(page, 'It is yours.');
}

/** A script that gives all that the page shows, with what is in its fields. */
export const SHOWN = `document.body.textContent + [...document.querySelectorAll('input')].map((input) => input.value)`;
export const shown = (page: Page) => page.evaluate<string>(SHOWN);

/** Without scrolling, and not behind anything. */
export async function expectOnScreen(page: Page, text: string): Promise<void> {
  await see(page, text);
  const box = await page.getByText(text).first().boundingBox();
  const { width = 0, height = 0 } = page.viewportSize() ?? {};
  expect(box && [box.x >= 0, box.y >= 0, box.x + box.width <= width, box.y + box.height <= height - 100]).toEqual([
    true,
    true,
    true,
    true,
  ]);
}

/** Two touches on one spot, whatever has come to be there by the second. */
export async function doubleTap(page: Page, name: string, gapMs: number): Promise<void> {
  const button = page.getByRole('button', { name, exact: true, disabled: false });
  await button.click({ trial: true });
  const { x = 0, y = 0, width = 0, height = 0 } = (await button.boundingBox()) ?? {};
  await page.touchscreen.tap(x + width / 2, y + height / 2);
  await page.waitForTimeout(gapMs);
  await page.touchscreen.tap(x + width / 2, y + height / 2);
}

export const button = (page: Page, name: string, disabled = false) =>
  page.getByRole('button', { name, exact: true, disabled }).first().waitFor();
