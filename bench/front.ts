import { printTable } from '../src/cli/output.js';
import { times } from '../test/support/client.js';
import { sendUnread } from '../test/support/flood.js';
import { sleep } from '../test/support/wait.js';
import { check, type Plan, peakMegabytes } from './load.js';
import { printBesidePurchases, purchasesOn, type Round } from './ratios.js';
import { requestOf, sendRequests } from './requests.js';
import { endlessSale } from './selling.js';
import type { SetUp } from './set-ups.js';

const ORIGIN = 'https://shop.example';
const ENDED_SALES = 20_000;
const POLLS_A_SECOND = 340;
const LISTS = ['?state=scheduled&state=open&state=sold_out&state=paused', '', '?sku=sku-7'];

async function pageFiles({ shop }: SetUp): Promise<Round> {
  const script = /assets\/[\w-]+\.js/.exec((await shop.get('/')).body)?.[0];
  const get = (path: string, seconds: number) =>
    sendRequests(
      shop.url,
      times(2, () => requestOf(`GET ${path}`, { 'Accept-Encoding': 'gzip' })),
      seconds,
      'again',
    );
  return async (_buyers, seconds) => ({
    page: await get('/', seconds),
    'its script': await get(`/${script}`, seconds),
  });
}

async function withEndedSales({ shop }: SetUp): Promise<void> {
  for (let made = 0; made < ENDED_SALES; made += 1000) {
    const rows = times(1000, (i) => `Old,sku-${made + i},1,9.90,CNY,2020-01-01T00:00:00Z,2020-01-02T00:00:00Z`);
    const file = ['title,sku,stock,price,currency,startsAt,endsAt', ...rows].join('\n');
    check(
      (await shop.admin('POST', '/sales/import', file, { 'content-type': 'text/csv' })).status === 201,
      'the import failed',
    );
  }
}

/** Each poll is written at its time, whether or not the last was answered. */
function whilePolled({ shop }: SetUp, round: Round): Round {
  return async (buyers, seconds) => {
    const sockets = times(POLLS_A_SECOND, () => sendUnread(shop.url, '/healthz', 1).resume());
    let [sent, from] = [0, performance.now()];
    const timer = setInterval(() => {
      for (; sent < ((performance.now() - from) * POLLS_A_SECOND) / 1000; sent++) {
        sockets[sent % sockets.length]?.write(`GET /v1/sales${LISTS[sent % LISTS.length]} HTTP/1.1\r\nHost: a\r\n\r\n`);
      }
    }, 10);
    return round(buyers, seconds).finally(() => {
      clearInterval(timer);
      for (const socket of sockets) socket.destroy();
    });
  };
}

/** 50 connections that send 200 KB ahead and never read, made anew each second, beside an honest buyer. */
async function underFlood({ shop }: SetUp, path: string): Promise<(string | number)[]> {
  const saleId = await endlessSale(shop);
  let slowestMs = 0;
  for (let round = 0; round < 5; round++) {
    const sockets = times(50, () => sendUnread(shop.url, path));
    for (const until = performance.now() + 1000; performance.now() < until; await sleep(20)) {
      const from = performance.now();
      await shop.win(saleId, `honest-${from}`);
      slowestMs = Math.max(slowestMs, performance.now() - from);
    }
    for (const socket of sockets) socket.destroy();
  }
  return [path, Math.round(slowestMs), peakMegabytes(shop.daemon.pid)];
}

/** What anyone can ask for without a token, and what settings add to a purchase. */
export async function front(setUps: SetUp[], plan: Plan): Promise<void> {
  for (const setUp of setUps) {
    const floods = [await underFlood(setUp, '/v1/time'), await underFlood(setUp, '/')];
    printTable([['FLOOD OF', 'SLOWEST PURCHASE, MS', 'PEAK MB'], ...floods]);
    const cors = await setUp.another({ flags: ['--cors-origin', ORIGIN] });
    const debug = await setUp.another({ flags: ['--log-level', 'debug'] });
    const listed = await setUp.another();
    try {
      debug.shop.daemon.keepsOutput = false;
      await withEndedSales(listed);
      const rounds = [
        await pageFiles(setUp),
        purchasesOn('with CORS', cors, { Origin: ORIGIN }),
        purchasesOn('with debug logging', debug),
        purchasesOn(`with ${ENDED_SALES} ended sales`, listed),
        whilePolled(listed, purchasesOn(`and ${POLLS_A_SECOND} polls a second`, listed)),
      ];
      await printBesidePurchases(setUp, rounds, plan);
    } finally {
      await Promise.all([setUp, cors, debug, listed].map((one) => one.stop()));
    }
  }
}
