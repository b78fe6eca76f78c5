import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build, type Rolldown } from 'vite';
import { expect, it } from 'vitest';
import { fetchTransport, type TransportRequest } from '../../src/client/index.js';
import { tokenOf } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { useShop } from '../support/in-process.js';
import { ROOT } from '../support/programs.js';

const shop = useShop();

/** A user's project, with the package installed and this one file. */
function projectWith(name: string, source: string): string {
  const folder = tempFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/doorbuster'));
  writeFileSync(join(folder, name), source);
  return folder;
}

it("has types that need none of Node's, and that catch mistakes", () => {
  const folder = projectWith(
    'use.mts',
    `import { allOf, createClient, type Event } from 'doorbuster/client';
     const client = createClient({ url: '' });
     const amount: number = (await client.buy({ saleId: 's', quantity: 2 })).total.amount;
     const titles: string[] = (await allOf(client.listSales, { state: ['open'] })).map((sale) => sale.title);
     const delta = (event: Event) => (event.type === 'sale.stock_changed' ? event.data.delta : amount + titles.length);
     // @ts-expect-error
     client.buy({ quantity: 1 });
     // @ts-expect-error
     client.listPayments({ since: 'yesterday' });
     // @ts-expect-error
     allOf(client.listOrdersOfSale, { saleId: 's', status: 'paid' });
     // @ts-expect-error
     (event: Event) => event.type === 'order.held' && event.data.delta;`,
  );
  const flags = '--noEmit --strict --module nodenext --target es2022 --lib es2022,dom use.mts'.split(' ');
  const tsc = join(ROOT, 'node_modules/.bin/tsc');
  expect(execFileSync(tsc, flags, { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] })).toBe('');
});

it('buys with nothing but timers and a transport of its own, as in a mini program', async () => {
  const folder = projectWith('use.js', `export { createClient } from 'doorbuster/client';`);
  const lib = { entry: 'use.js', name: 'bundle', fileName: 'use', formats: ['iife' as const] };
  const built = await build({ root: folder, configFile: false, logLevel: 'silent', build: { lib, write: false } });
  const { code } = (built as [Rolldown.RolldownOutput])[0].output[0];
  expect(code.length).toBeLessThan(12_000);

  const methods: string[] = [];
  async function transport(request: TransportRequest) {
    if (methods.push(request.method) === 1) throw new Error('request:fail');
    return fetchTransport(request);
  }
  const options = { url: shop().url, token: tokenOf('ada'), transport };
  const script = `${code};
    const client = bundle.createClient(options);
    client.buy({ saleId }).then(({ id }) => client.setDetails({ saleId, orderId: id, details: { name: '张伟' } }))`;
  const order = await runInNewContext(script, { options, saleId: await shop().createSale(), setTimeout, clearTimeout });
  expect([order.details.name, methods]).toEqual(['张伟', ['POST', 'POST', 'PUT']]);
});
