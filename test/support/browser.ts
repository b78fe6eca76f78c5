import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import { findChromium } from './programs.js';

export const hasBrowser = findChromium() !== undefined;

/** A browser for the enclosing suite. */
export function useBrowser(): () => Browser {
  let browser: Browser;
  beforeAll(async () => {
    const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
    browser = await chromium.launch({ executablePath: findChromium(), args });
  });
  afterAll(() => browser.close());
  return () => browser;
}
