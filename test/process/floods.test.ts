import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it, type onTestFinished } from 'vitest';
import { times, verdict } from '../support/client.js';
import { sendUnread } from '../support/flood.js';
import { startInstance } from '../support/instance.js';
import { sleep, until } from '../support/wait.js';

async function start(whenOver: typeof onTestFinished) {
  // Young objects get the room that they have in the image, and by default on Node 20.
  const shop = await startInstance([], { NODE_OPTIONS: '--max-old-space-size=256 --max-semi-space-size=16' });
  whenOver(async () => void (await shop.daemon.stop()));
  const { pid } = shop.daemon;
  const peakMb = () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
  return { shop, peakMb, openFiles: () => readdirSync(`/proc/${pid}/fd`).length };
}

describe.skipIf(process.platform !== 'linux').concurrent('clients that never read', () => {
  it('take little memory and few files, however much they send ahead', async ({ onTestFinished }) => {
    const { shop, peakMb, openFiles } = await start(onTestFinished);
    const saleId = await shop.createSale();
    for (const path of ['/v1/time', '/', '/docs/static/swagger-ui-bundle.js', '/openapi.json']) {
      const sockets = times(50, () => sendUnread(shop.url, path));
      expect(verdict(await sleep(300, await shop.buy(saleId, path)))).toBe('201');
      expect(openFiles()).toBeLessThan(200);
      for (const socket of sockets) socket.destroy();
    }
    expect(peakMb()).toBeLessThan(300);
  });

  it('are refused large replies past a bound, and keep nobody else from one', async ({ onTestFinished }) => {
    const { shop } = await start(onTestFinished);
    await Promise.all(times(500, () => shop.createSale({ description: '鞋'.repeat(5000) })));
    const sockets = times(20, (i) => sendUnread(shop.url, `/v1/sales?limit=${480 + i}`, 1));
    const heads: string[] = [];
    for (const socket of sockets) socket.once('readable', () => heads.push(String(socket.read(12))));
    await until(() => heads.includes('HTTP/1.1 503'));
    expect(await until(async () => (await shop.get('/v1/sales?limit=500')).body.items)).toHaveLength(500);
    for (const socket of sockets) socket.destroy();
  });

  it('are dropped', async ({ onTestFinished }) => {
    const { shop, openFiles } = await start(onTestFinished);
    const before = openFiles();
    const socket = sendUnread(shop.url, '/openapi.json', 500);
    await until(() => openFiles() > before);
    expect(await until(() => openFiles() <= before, 60_000)).toBe(true);
    socket.destroy();
  });
});
