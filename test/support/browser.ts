import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findChromium } from './programs.js';

export const hasBrowser = findChromium() !== undefined;
export const PHONE = { viewport: { width: 390, height: 720 }, isMobile: true, hasTouch: true };

/** A browser for the enclosing suite. */
export function useBrowser({ keepsPagesForBack = false } = {}): () => Browser {
  let browser: Browser;
  beforeAll(async () => {
    const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
    const ignoreDefaultArgs = keepsPagesForBack ? ['--disable-back-forward-cache'] : [];
    browser = await chromium.launch({ executablePath: findChromium(), args, ignoreDefaultArgs });
  });
  afterAll(() => browser.close());
  return () => browser;
}

/** A new visitor. The test fails if a page throws, breaks its own policy, or asks another host for anything. */
export async function visit(
  browser: Browser,
  options: BrowserContextOptions = {},
  atEnd = onTestFinished,
): Promise<Page> {
  const context = await browser.newContext({ locale: 'en-US', ...options });
  const faults: string[] = [];
  context.on('weberror', (error) => faults.push(error.error().message));
  context.on('dialog', (dialog) => faults.push(`A script ran: ${dialog.message()}`));
  context.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  await context.route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => route.abort().then(() => faults.push(route.request().url())),
  );
  atEnd(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** No axe rule is broken, and nothing sticks out sideways. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  // Without `preload`, axe would fetch the style sheets itself.
  const { violations } = (await page.evaluate('axe.run({ preload: false })')) as axe.AxeResults;
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(
    page.viewportSize()?.width ?? 0,
  );
}

export const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last().click();
export const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

export async function fill(page: Page, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields))
    await page
      .getByLabel(new RegExp(`^${label}`))
      .last()
      .fill(value);
}

export const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
