import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { Args, OrderStatus, TransportResponse } from '../../client/index.js';
import { ORDER_STATUSES } from '../../domain/order.js';
import { MAX_CSV_BYTES } from '../../http/csv/table.js';
import { causeOf, Failure } from '../../server/failure.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { money, print } from '../output.js';

type ImportFlags = ClientFlags & Omit<Args<'importSales'>, 'file'> & { yes?: boolean };
export type ExportFlags = ClientFlags & Pick<Args<'exportOrders'>, 'timeZone' | 'decimalMark'> & { output?: string };

const decimalMark = (description: string) =>
  new Option('--decimal-mark <mark>', description).choices(['point', 'comma']);

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y/i.test(await terminal.question(`${question} [y/N] `).finally(() => terminal.close()));
}

async function importSales(file: string, flags: ImportFlags): Promise<void> {
  const { encoding, timeZone, dateOrder, decimalMark, currency } = flags;
  const bytes = await buffer(createReadStream(file, { end: MAX_CSV_BYTES })).catch((error) => {
    throw new Failure(`Cannot read ${file}: ${causeOf(error)}.`);
  });
  if (bytes.length > MAX_CSV_BYTES) throw new Failure(`${file} is over the limit of 1 MB. Split it.`);
  const client = connect(flags);
  const options = { file: new Uint8Array(bytes), encoding, timeZone, dateOrder, decimalMark, currency };
  const send = async (preview: boolean) => (await client.importSales({ ...options, preview })).items;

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

export async function saveExport({ output, json }: ExportFlags, ask: () => Promise<TransportResponse>): Promise<void> {
  if (json) throw new Failure('An export is CSV. For JSON, use list --json.');
  const { body } = await ask();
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

export function exporting(command: Command): Command {
  return managing(command)
    .option('-o, --output <file>', 'standard output if left out')
    .addOption(decimalMark('comma also separates cells with semicolons'));
}

export const zoneOption = () => new Option('--time-zone <zone>', 'such as Asia/Shanghai; UTC if left out');

export function addExportCommand(orders: Command): void {
  exporting(orders.command('export <sale>').description('write the orders of a sale as CSV'))
    .addOption(new Option('--status <status>', 'only orders with this status').choices(ORDER_STATUSES))
    .addOption(zoneOption())
    .action((saleId: string, flags: ExportFlags & { status?: OrderStatus }) => {
      const { status, timeZone, decimalMark } = flags;
      return saveExport(flags, () => connect(flags).exportOrders({ saleId, status, timeZone, decimalMark }));
    });
}
