import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newKey } from '../src/client/index.js';
import type { Client } from '../test/support/client.js';
import { tempFolder } from '../test/support/daemon.js';
import { runCli } from '../test/support/instance.js';
import { pngOf } from '../test/support/pictures.js';
import type { Timer } from './every-call.js';
import { check } from './load.js';

/** Runs each command that manages a server, as an operator would. */
export async function runEveryCommand(shop: Client, time: Timer): Promise<void> {
  const [id, folder] = [`s-${newKey()}`, tempFolder()];
  writeFileSync(join(folder, 'sales.csv'), 'title,stock,price,currency\nCup,1,1,CNY');
  writeFileSync(join(folder, 'logo.png'), pngOf(800, 600));

  /** `name` is the command, and `rest` its arguments. Gives what it printed. */
  async function run(name: string, rest = ''): Promise<string> {
    const words = `${name} ${rest} --url ${shop.url}`.split(/ +/);
    const { code, stdout, stderr } = await time(`CLI: ${name}`, () => runCli(words, {}, folder));
    check(code === 0, `${name} failed: ${stderr}`);
    return stdout;
  }
  const read = async (name: string, rest: string) => JSON.parse(await run(name, `${rest} --json`));

  await run('group create', `--id ${id} --title Tea`);
  await run('group edit', `${id} --title Teas`);
  await run('sale create', `--id ${id} --title Tea --stock 5 --price 9.90 --currency CNY --waitlist`);
  const [paid, other] = [await shop.win(id, id), await shop.win(id, 'other')];
  await run('sale edit', `${id} --title More`);
  await run('sale stock', `${id} 1`);
  await run('sale list', '--state open');
  await run('sale import', 'sales.csv --yes');
  await run('sale codes add', `${id} --count 1`);
  await run('orders edit', `${paid.id} --reference ${id}`);
  await run('orders confirm', `${paid.id} --reference ${id}`);
  await run('orders show', paid.id);
  await run('orders find', paid.id);
  await run('orders cancel', other.id);
  const refundId = (await read('orders refund', paid.id)).refunds[0].id;
  await run('refunds done', refundId);
  await run('finance totals', `--sale ${id}`);
  await run('finance list', `payments --sale ${id}`);
  await run('finance export', `payments --sale ${id}`);
  await run('key revoke', (await read('key create', 'Mei --role viewer')).id);
  await run('webhook delete', (await read('webhook add', `${shop.url}/nowhere`)).id);
  await run('upload', 'logo.png');
  for (const name of ['group list', 'key list', 'block list', 'webhook list', 'broker list', 'events', 'brand'])
    await run(name);
  for (const name of [
    ...['sale show', 'sale line', 'sale codes list', 'orders list', 'orders export', 'audit', 'token'],
    ...['block add', 'block remove', 'sale pause', 'sale resume', 'sale end'],
  ])
    await run(name, id);
  for (const name of ['erase buyer', 'erase sale', 'sale delete']) await run(name, id);
}
