import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { newId } from '../../src/domain/ids.js';
import { CNY } from '../support/client.js';
import { freePort } from '../support/daemon.js';
import { useShop } from '../support/in-process.js';
import { NO_SECRETS, runCli } from '../support/instance.js';

const shop = useShop(() => ({ buyerRate: 5 }));
const cli = (line: string, ...more: string[]) => runCli([...line.split(' '), ...more], { DOORBUSTER_URL: shop().url });
const json = async (line: string, ...more: string[]) => JSON.parse((await cli(line, ...more, '--json')).stdout);

it('manages a sale', async () => {
  const made = await json(
    'sale create --id tea --stock 5 --price 19.9 --currency cny --limit-per-buyer 2 --title',
    '龙井 tea',
  );
  expect(made).toMatchObject({ id: 'tea', price: CNY(1990), limitPerBuyer: 2, showStock: true });
  expect(await json('sale stock tea -2 --note broken')).toMatchObject({ stock: 3 });
  expect(await json('sale edit tea --price 5 --no-show-stock')).toMatchObject({
    price: CNY(500),
    showStock: false,
    limitPerBuyer: 2,
  });
  expect([(await json('sale pause tea')).state, (await json('sale resume tea')).state]).toEqual(['paused', 'open']);
  expect((await cli('sale list')).stdout).toMatch(/^tea +龙井 tea +open +5\.00 CNY +3 +3 +0 +0/m);
  expect((await cli('sale show tea')).stdout).toMatch(/3: 3 available, 0 held, 0 sold/);
});

it("manages orders, and prints a buyer's id as mere text", async () => {
  const saleId = await shop().createSale();
  const [paid, dropped] = [await shop().win(saleId, 'red\u001b[31m\n'), await shop().win(saleId, 'bo')];
  expect((await cli(`orders list ${saleId}`)).stdout).toContain('red\\u001b[31m\\u000a');
  expect(await json(`orders confirm ${paid.id} --reference till-7`)).toMatchObject({ status: 'confirmed' });
  expect(await json(`orders cancel ${dropped.id}`)).toMatchObject({ status: 'cancelled' });
  expect(await json(`orders list ${saleId} --status cancelled`)).toMatchObject([{ id: dropped.id }]);
  for (const _ of [1, 2]) await cli(`orders refund ${paid.id} --amount 5.5 --key sorry`);
  expect((await cli(`orders refund ${paid.id} --no-restock`)).stdout).toMatch(
    /refund_due: 99\.00 CNY, shop till-7\n.* due: 5\.50 CNY, units: 0.*\n.* due: 93\.50 CNY, units: 1/,
  );
  const [small] = JSON.parse(
    (await cli('finance list refunds --status due --status failed --reference till-7 --json')).stdout,
  );
  await cli(`refunds done ${small.id}`);
  const day = new Date(Date.parse(small.createdAt) + 8 * 3_600_000).toISOString().slice(0, 10);
  expect((await cli(`finance totals --to ${day}T23:59:59.999 --time-zone Asia/Shanghai`)).stdout).toMatch(
    /shop +1 +99\.00 CNY +5\.50 CNY +93\.50 CNY +0\.00 CNY +0\.00 CNY/,
  );
  expect((await cli(`finance export refunds --day ${day} --time-zone UTC+8`)).stdout).toContain('93.50');
  expect(await json(`audit ${saleId}`)).toEqual({ ok: true, sales: [{ saleId, ok: true, problems: [] }] });
});

it.each([
  ['sale show nothing', /no such sale/],
  ['sale create --title T --stock 1 --price 1.5 --currency JPY', /at most 0 decimals/],
  ['sale create --title T --stock 1 --price 1 --currency RMB', /RMB is unknown/],
  ['sale create --title T --stock 1 --price 1 --currency CNY --starts-at 2099-01-01T10:00:00', /offset/],
])('fails "%s" with the cause', async (line, cause) => {
  expect(await cli(line)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
});

it('says what to do with no server, no token or a wrong one', async () => {
  expect((await cli(`sale list --url http://127.0.0.1:${await freePort()}`)).stderr).toMatch(/ECONNREFUSED.*--url/);
  const list = ['sale', 'list', '--url', shop().url];
  expect((await runCli(list, NO_SECRETS)).stderr).toMatch(/no admin token.*--data/);
  expect((await runCli(list, { DOORBUSTER_ADMIN_TOKEN: 'wrong' })).stderr).toMatch(/not the admin token/);
});

it('rehearses on an unlisted sale, which it ends', async () => {
  const { code, stdout, stderr } = await cli('rehearse --buyers 400 --stock 30 --json');
  const report = JSON.parse(stdout);
  expect([code, report]).toMatchObject([0, { ok: true, promised: 30, orders: 30, missing: [] }]);
  expect(Object.values<number>(report.answers).reduce((a, b) => a + b)).toBeGreaterThanOrEqual(800);
  expect(stderr).toContain('Buyers answered: 400 of 400');
  expect(await shop().sale(report.saleId)).toMatchObject({ visibility: 'unlisted', state: 'ended' });
});

it('fails a rehearsal in which a yes is not in the ledger', async () => {
  const liar = createServer((_request, response) =>
    response.writeHead(201).end(JSON.stringify({ id: newId(1), status: 'held' })),
  );
  await once(liar.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void liar.close());
  const { code, stdout } = await cli(
    `rehearse --buyers 5 --via http://127.0.0.1:${(liar.address() as AddressInfo).port}`,
  );
  expect([code, stdout]).toEqual([1, expect.stringContaining('10 orders were promised and are not in the ledger')]);
});
