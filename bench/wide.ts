import { type Browser, chromium } from 'playwright-core';
import { printTable } from '../src/cli/output.js';
import { OPERATION_IDS } from '../src/contract/routes.js';
import { addTo } from '../src/domain/page.js';
import { ADMIN_TOKEN, times, tokenOf } from '../test/support/client.js';
import { findChromium } from '../test/support/programs.js';
import { type MailServer, startMailServer } from '../test/support/smtp.js';
import { sleep } from '../test/support/wait.js';
import { makeEveryCall, type Timer } from './every-call.js';
import { runEveryCommand } from './every-command.js';
import { fillLedger } from './large-ledger.js';
import { check, median, type Plan } from './load.js';
import { mailingLike } from './mail.js';
import { endlessSale } from './selling.js';
import type { SetUp } from './set-ups.js';

const SALES = 20_000;

async function addEndedSales({ shop }: SetUp): Promise<void> {
  for (let made = 0; made < SALES; made += 1000) {
    const rows = times(1000, (i) => `Old ${made + i},5,1,CNY,2020-01-01 00:00Z,2020-01-02 00:00Z`);
    const { status } = await shop.admin(
      'POST',
      '/sales/import',
      ['title,stock,price,currency,start,end', ...rows].join('\n'),
    );
    check(status === 201, 'the import failed');
  }
}

/** Each from a new browser profile, until it shows what the user came for. */
async function openPages(browser: Browser, url: string, saleId: string, time: Timer): Promise<void> {
  const widget = `<script src="/widget.js"></script><doorbuster-sale sale="${saleId}" token="${tokenOf('ada')}"></doorbuster-sale>`;
  const pages = {
    "the buyer's list": ['/', `a[href*="${saleId}"]`],
    "a buyer's sale": [`/?sale=${saleId}#token=${tokenOf('ada')}`, 'text=Buy now'],
    'the widget': ['/host', 'text=Buy now'],
    "the console's sales": ['/admin/', `a[href*="${saleId}"]`],
    "the console's live view": [`/admin/#/sales/${saleId}`, 'text=Nobody has been refused'],
  };
  for (const [name, [path, selector = '']] of Object.entries(pages)) {
    const page = await browser.newPage();
    await page.addInitScript(`sessionStorage.setItem('doorbuster.admin', '${ADMIN_TOKEN}')`);
    await page.route('**/host', (route) => route.fulfill({ contentType: 'text/html', body: widget }));
    await time(`page: ${name}`, () => page.goto(url + path).then(() => page.locator(selector).first().waitFor()));
    await page.close();
  }
}

async function measure({ shop }: SetUp, smtp: MailServer, browser: Browser, bigId: string, plan: Plan) {
  const all = new Map<string, number[]>();
  const time: Timer = async (name, work) => {
    const from = performance.now();
    const result = await work();
    addTo(all, name, performance.now() - from);
    return result;
  };
  await shop.daemon.stop();
  await time('starting an instance', () => shop.daemon.start());
  // The gate of a large sale is loaded after the start.
  while ((await shop.buy(bigId, 'early')).status === 503) await sleep(100);
  await makeEveryCall({ url: shop.url, smtp, bigId, time: (_, work) => work() });
  for (let round = 0; round < plan.rounds; round++) {
    await makeEveryCall({ url: shop.url, smtp, bigId, time });
    const saleId = await shop.createSale();
    await openPages(browser, shop.url, saleId, time);
  }
  await runEveryCommand(shop, time);
  return new Map(Array.from(all, ([name, times]) => [name, median(times)]));
}

/** One user's wait for each call, command and page: on an almost empty ledger, and on a large one. Worst gap first. */
export async function wide(setUps: SetUp[], plan: Plan): Promise<void> {
  const [smtp, browser] = [await startMailServer(), await chromium.launch({ executablePath: findChromium() })];
  for (const plain of setUps) {
    const setUp = await mailingLike(plain, smtp);
    try {
      const small = await measure(setUp, smtp, browser, await endlessSale(setUp.shop), plan);
      const { saleId } = await fillLedger(setUp);
      await addEndedSales(setUp);
      const large = await measure(setUp, smtp, browser, saleId, plan);
      const rows = Array.from(large, ([name, ms]) => ({ name, ms, before: small.get(name) ?? 0 }));
      rows.sort((a, b) => b.ms - b.before - (a.ms - a.before));
      printTable([
        [setUp.name.toUpperCase(), 'SMALL, MS', 'LARGE, MS'],
        ...rows.map(({ name, ms, before }) => [name, before.toFixed(1), ms.toFixed(1)]),
      ]);
      console.log(
        `Not timed here: ${OPERATION_IDS.filter((id) => !rows.some(({ name }) => name.split(',')[0] === id)).join(', ')}\n`,
      );
    } finally {
      await setUp.stop();
    }
  }
  await Promise.all([smtp.stop(), browser.close()]);
}
