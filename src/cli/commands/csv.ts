import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { Static } from 'typebox';
import { ORDER_STATUSES } from '../../domain/order.js';
import { MAX_CSV_BYTES } from '../../http/csv/table.js';
import type { PlannedSale } from '../../http/schemas/sale.js';
import { causeOf, Failure } from '../../server/failure.js';
import { AdminClient, type ClientFlags, managing, queryOf, salePath } from '../admin-client.js';
import { money, print } from '../output.js';

type Flags<Name extends string> = ClientFlags & Partial<Record<Name | 'timeZone' | 'decimalMark', string>>;

const decimalMark = (description: string) =>
  new Option('--decimal-mark <mark>', description).choices(['point', 'comma']);

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y/i.test(await terminal.question(`${question} [y/N] `).finally(() => terminal.close()));
}

async function importSales(
  file: string,
  flags: Flags<'encoding' | 'dateOrder' | 'currency'> & { yes?: boolean },
): Promise<void> {
  const { encoding, timeZone, dateOrder, decimalMark, currency } = flags;
  const bytes = await buffer(createReadStream(file, { end: MAX_CSV_BYTES })).catch((error) => {
    throw new Failure(`Cannot read ${file}: ${causeOf(error)}.`);
  });
  if (bytes.length > MAX_CSV_BYTES) throw new Failure(`${file} is over the limit of 1 MB. Split it.`);
  const client = new AdminClient(flags);
  const send = async (preview: boolean) => {
    const query = queryOf({ encoding, timeZone, dateOrder, decimalMark, currency, preview: String(preview) });
    const reply = client.call<{ items: Static<typeof PlannedSale>[] }>('POST', `/sales/import?${query}`, bytes, {
      'content-type': 'text/csv',
    });
    return (await reply).items;
  };

  const sales = await send(!flags.yes);
  print(flags, sales, () => [
    ['ID', 'TITLE', 'SKU', 'PRICE', 'LIST PRICE', 'STOCK', 'LIMIT', 'STARTS', 'ENDS'],
    ...sales.map((s) => [
      s.id,
      s.title,
      s.sku,
      money(s.price),
      money(s.listPrice),
      s.stock,
      s.limitPerBuyer,
      s.startsAt,
      s.endsAt,
    ]),
  ]);
  const isMade = flags.yes || ((await agrees('Make these sales?')) && (await send(false)));
  console.error(
    isMade ? `Sales made: ${sales.length}.` : 'This was a preview, and nothing was made. Add --yes to make them.',
  );
}

async function exportOrders(saleId: string, flags: Flags<'status' | 'output'>): Promise<void> {
  const { status, timeZone, decimalMark, output } = flags;
  const { body } = await new AdminClient(flags).send(
    'GET',
    `${salePath(saleId)}/orders.csv?${queryOf({ status, timeZone, decimalMark })}`,
  );
  // An export that was cut short must not be taken for a whole one.
  const partial = `${output}.${process.pid}.part`;
  try {
    await pipeline(body ?? [], output ? createWriteStream(partial, { mode: 0o600 }) : process.stdout);
    if (output) await rename(partial, output);
  } catch (error) {
    if (output) await rm(partial, { force: true });
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE')
      throw new Failure(`The export did not finish: ${causeOf(error)}.`);
  }
}

export function addImportCommand(sale: Command): void {
  managing(sale.command('import <file>').description('preview the sales in a CSV file, then make all or none'))
    .option('-y, --yes', 'make them without asking')
    .option('--time-zone <zone>', 'of times with no offset, such as Asia/Shanghai')
    .option('--encoding <name>', 'such as gbk; utf-8 if left out')
    .addOption(new Option('--date-order <order>', 'how to read 01/02/2027').choices(['dmy', 'mdy', 'ymd']))
    .addOption(decimalMark('how to read 1,500'))
    .option('--currency <code>', 'for rows that name none')
    .action(importSales);
}

export function addExportCommand(orders: Command): void {
  managing(orders.command('export <sale>').description('write the orders of a sale as CSV'))
    .option('-o, --output <file>', 'standard output if left out')
    .addOption(new Option('--status <status>', 'only orders with this status').choices(ORDER_STATUSES))
    .option('--time-zone <zone>', 'such as Asia/Shanghai; UTC if left out')
    .addOption(decimalMark('comma also separates cells with semicolons'))
    .action((saleId: string, flags: Flags<'status' | 'output'>) => {
      if (flags.json) throw new Failure('An export is CSV. For JSON, use: orders list --json');
      return exportOrders(saleId, flags);
    });
}
