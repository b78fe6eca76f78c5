import { type Command, Option } from 'commander';
import { type AdminSale, allOf, type SaleDraft, type SaleEdit } from '../../client/index.js';
import { ALLOCATIONS, MAX_STOCK, VISIBILITIES } from '../../domain/sale.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { integer, readPrice } from '../options.js';
import { type Cell, money, print } from '../output.js';
import { addImportCommand } from './csv.js';
import { addLineCommand } from './drops.js';

type TermFlags = ClientFlags &
  Omit<SaleEdit, 'price' | 'listPrice'> & { price?: string; listPrice?: string; currency?: string };

function addTermFlags(command: Command): Command {
  return managing(command)
    .option('--sku <sku>', "the shop's own name for the item")
    .option('--description <text>', 'shown to buyers')
    .option('--image-url <url>', 'shown to buyers')
    .option('--unit <text>', 'what one unit is, such as "box of 6"')
    .option('--list-price <amount>', 'the usual price, shown beside the price')
    .option('--limit-per-buyer <n>', 'units for one buyer; 1 in a new sale', integer(1, MAX_STOCK))
    .option('--hold-seconds <n>', 'time to pay; 900 in a new sale', integer(1, MAX_STOCK))
    .option('--starts-at <time>', 'such as 2027-01-01T10:00:00+08:00; now in a new sale')
    .option('--ends-at <time>', 'a time with an offset, or "never"')
    .addOption(new Option('--visibility <who>', 'public in a new sale').choices(VISIBILITIES))
    .option('--ask-for <details>', 'any of name,phone,email,address, or "nothing"', (text) =>
      text.split(/ *, */).filter((word) => word !== 'nothing'),
    )
    .option('--group-id <id>', 'the group whose limit it shares, or "none"')
    .option('--waitlist', 'let buyers join a line once it is sold out')
    .option('--no-waitlist', 'take no more buyers into the line')
    .addOption(new Option('--allocation <how>', 'first_come in a new sale').choices(ALLOCATIONS))
    .option('--show-stock', 'show the counts to the public, as a new sale does')
    .option('--no-show-stock', 'hide the counts from the public');
}

function bodyOf({ url, data, demo, json, currency: _, ...fields }: TermFlags, currency: string): SaleEdit {
  return {
    ...fields,
    price: readPrice('--price', fields.price, currency),
    listPrice: readPrice('--list-price', fields.listPrice, currency),
    endsAt: fields.endsAt === 'never' ? null : fields.endsAt,
    groupId: fields.groupId === 'none' ? null : fields.groupId,
  };
}

function saleRows(sale: AdminSale): Cell[][] {
  return [
    ['Id', sale.id],
    ['Title', sale.title],
    ['SKU', sale.sku],
    ['State', sale.state],
    ['Price', money(sale.price)],
    ['Stock', `${sale.stock}: ${sale.available} available, ${sale.held} held, ${sale.sold} sold`],
    ['Limit per buyer', sale.limitPerBuyer],
    ['Hold', `${sale.holdSeconds} s`],
    ['Starts', sale.startsAt],
    ['Ends', sale.endsAt],
    ['Visibility', sale.visibility],
    ['Group', sale.groupId],
    ['Waitlist', sale.waitlist || sale.inLine > 0 ? `${sale.inLine} in line` : null],
    ['Draw', sale.draw && `${sale.draw.drawnAt ?? 'to come'}, commitment ${sale.draw.commitment}`],
  ];
}

const show = (flags: ClientFlags, sale: AdminSale) => print(flags, sale, saleRows);

export function addSaleCommand(program: Command): void {
  const sale = program.command('sale').description('make and manage sales');

  addTermFlags(
    sale
      .command('create')
      .description('make a sale')
      .requiredOption('--title <title>', 'shown to buyers')
      .requiredOption('--stock <n>', 'units to sell', integer(0, MAX_STOCK))
      .requiredOption('--price <amount>', 'as buyers see it, such as 99.00; 0 for a free coupon')
      .requiredOption('--currency <code>', 'such as CNY or USD', (code) => code.toUpperCase())
      .option('--id <slug>', 'the name in its address; generated if left out')
      .option('--shards <n>', 'Redis slots to spread the crowd over', integer(1, 64)),
  ).action(async (flags: TermFlags) => {
    // The required flags are those that a draft needs.
    const draft = bodyOf(flags, flags.currency ?? '') as SaleDraft;
    show(flags, await connect(flags).createSale(draft));
  });

  addTermFlags(
    sale
      .command('edit <id>')
      .description('change a sale; existing orders stand')
      .option('--title <title>', 'shown to buyers')
      .option('--price <amount>', 'as buyers see it, such as 99.00'),
  ).action(async (saleId: string, flags: TermFlags) => {
    const client = connect(flags);
    const { price } = await client.getAdminSale({ saleId });
    show(flags, await client.editSale({ saleId, ...bodyOf(flags, price.currency) }));
  });

  addImportCommand(sale);
  addLineCommand(sale);

  managing(sale.command('list').description('list all sales')).action(async (flags: ClientFlags) => {
    print(flags, await allOf(connect(flags).listAdminSales, {}), (sales) => [
      ['ID', 'TITLE', 'STATE', 'PRICE', 'STOCK', 'AVAILABLE', 'HELD', 'SOLD', 'STARTS'],
      ...sales.map((s) => [s.id, s.title, s.state, money(s.price), s.stock, s.available, s.held, s.sold, s.startsAt]),
    ]);
  });

  managing(sale.command('show <id>').description('show one sale')).action(async (saleId: string, flags: ClientFlags) =>
    show(flags, await connect(flags).getAdminSale({ saleId })),
  );

  managing(sale.command('stock').description('add or remove units'))
    .argument('<id>')
    .argument('<delta>', 'such as 20 or -5', integer(-MAX_STOCK, MAX_STOCK))
    .option('--note <text>', 'why, for the journal')
    .option('--key <key>', 'an Idempotency-Key, so that a script may repeat the command')
    .action(async (saleId: string, delta: number, flags: ClientFlags & { note?: string; key?: string }) => {
      const key = flags.key && encodeURIComponent(flags.key);
      show(flags, await connect(flags).changeStock({ saleId, delta, note: flags.note }, { key }));
    });

  managing(sale.command('pause <id>').description('stop selling for now')).action(
    async (saleId: string, flags: ClientFlags) => show(flags, await connect(flags).editSale({ saleId, paused: true })),
  );

  managing(sale.command('resume <id>').description('go on selling')).action(
    async (saleId: string, flags: ClientFlags) => show(flags, await connect(flags).editSale({ saleId, paused: false })),
  );
}
