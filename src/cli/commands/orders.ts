import { type Command, Option } from 'commander';
import {
  type AdminOrder,
  DoorbusterError,
  newKey,
  type Order,
  type OrderStatus,
  pagesOf,
  searchAllOrders,
} from '../../client/index.js';
import { ORDER_STATUSES } from '../../domain/order.js';
import { MAX_STOCK } from '../../domain/sale.js';
import { Failure } from '../../server/failure.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { integer, json, readPrice } from '../options.js';
import { money, print } from '../output.js';
import { ordersTable, statusOf } from '../tables.js';
import { addExportCommand } from './sheets.js';

function show(flags: ClientFlags, shown: AdminOrder): void {
  print(flags, shown, (order) => [
    ['Id', order.id],
    ['Sale', order.saleId],
    ['Buyer', order.buyerId],
    ['Quantity', order.quantity],
    ...order.charges.map(({ name, amount }) => ['Charge', `${name}: ${money(amount)}`]),
    ['Total', money(order.total)],
    ['Status', order.reason ? `${order.status} (${order.reason})` : order.status],
    ['Created', order.createdAt],
    ['Expires', order.expiresAt],
    ['Details', order.details && JSON.stringify(order.details)],
    ['Details locked', order.detailsLocked ? 'yes' : 'no'],
    ['Reference', order.reference],
    ['Metadata', JSON.stringify(order.metadata)],
    ...order.payments.map((p) => [
      'Payment',
      `${p.id} ${statusOf(p)}: ${money(p.amount)}, ${p.provider} ${p.reference}`,
    ]),
    ...order.refunds.map((r) => [
      'Refund',
      `${r.id} ${r.status}: ${money(r.amount)}, units: ${r.quantity}. ${r.advice ?? ''}`,
    ]),
  ]);
}

interface RefundFlags extends ClientFlags {
  quantity?: number;
  amount?: string;
  restock: boolean;
  madeAtProvider?: boolean;
  key?: string;
}

async function refund(orderId: string, flags: RefundFlags): Promise<void> {
  const { quantity, restock, key = newKey() } = flags;
  const client = connect(flags);
  const { currency } = (await client.getOrder({ orderId })).total;
  const amount = readPrice('--amount', flags.amount, currency);
  const source = flags.madeAtProvider ? 'provider' : undefined;
  const order = await client.refundOrder({ orderId, quantity, amount, restock, source }, { key }).catch((error) => {
    if (!(error instanceof DoorbusterError && error.isUndecided)) throw error;
    throw new Failure(
      `No answer came, and the refund may have been made. To be sure of one, repeat this with: --key ${key}`,
    );
  });
  show(flags, order);
}

async function confirm(
  [orderId = '', ...others]: string[],
  flags: ClientFlags & { reference: string; charge?: string[] },
) {
  const { reference } = flags;
  const client = connect(flags);
  const { currency } = (await client.getOrder({ orderId })).total;
  const charges = flags.charge?.map((text) => {
    const [, name, price] = /^(.+)=(.+)$/.exec(text) ?? [];
    const amount = readPrice('The amount of --charge', price, currency);
    if (!name || !amount) throw new Failure('--charge must be a name, "=" and an amount, such as Freight=8.00.');
    return { name, amount };
  });
  if (others.length === 0) return show(flags, await client.confirmOrder({ orderId, reference, charges }));
  const { items } = await client.confirmOrders({
    reference,
    orders: [{ orderId, charges }, ...others.map((id) => ({ orderId: id }))],
  });
  print(flags, items, ordersTable);
}

export function addOrdersCommand(program: Command): void {
  const orders = program.command('orders').description('find and manage orders');

  managing(orders.command('list <sale>').description('list the orders of a sale, oldest first'))
    .addOption(new Option('--status <status>', 'only orders with this status').choices(ORDER_STATUSES))
    .option('--buyer <id>', "only this buyer's orders")
    .option('--limit <n>', 'at most this many', integer(1, Number.MAX_SAFE_INTEGER))
    .action(async (saleId: string, flags: ClientFlags & { status?: OrderStatus; buyer?: string; limit?: number }) => {
      const { status, buyer: buyerId, limit = Infinity } = flags;
      const found: Order[] = [];
      for await (const { items } of pagesOf(connect(flags).listOrdersOfSale, { saleId, status, buyerId })) {
        if (found.push(...items) >= limit) break;
      }
      print(flags, found.slice(0, limit), ordersTable);
    });

  managing(
    orders.command('find <text>').description("find orders by a reference, or a buyer's id, name, phone or email"),
  ).action(async (text: string, flags: ClientFlags) => {
    for await (const { items, hasMore, isDone } of searchAllOrders(connect(flags), { text })) {
      if (isDone) print(flags, items, ordersTable);
      if (hasMore) console.error('There are more. Give more of the name or number.');
    }
  });

  addExportCommand(orders);

  managing(orders.command('show <id>').description('show an order and its payments')).action(
    async (orderId: string, flags: ClientFlags) => show(flags, await connect(flags).getOrder({ orderId })),
  );

  managing(
    orders
      .command('confirm <ids...>')
      .description('record a payment that the shop took itself, for one order or several'),
  )
    .requiredOption('--reference <text>', "the shop's own id for the payment")
    .option(
      '--charge <name=amount>',
      'such as Freight=8.00, on the first order; repeat for more',
      (one, all: string[] = []) => [...all, one],
    )
    .action(confirm);

  managing(orders.command('edit <id>').description("set the shop's own fields, or lock the details"))
    .option('--reference <text>', 'the shop\'s own id for the order, or "" for none')
    .option('--metadata <json>', 'a JSON object, in place of the one that it has', json)
    .option('--lock', 'stop the buyer from changing the details, as once it ships')
    .option('--no-lock', 'let them again')
    .action(
      async (
        orderId: string,
        flags: ClientFlags & { reference?: string; metadata?: Record<string, unknown>; lock?: boolean },
      ) => {
        const { reference, metadata, lock: detailsLocked } = flags;
        show(
          flags,
          await connect(flags).editOrder({
            orderId,
            reference: reference === '' ? null : reference,
            metadata,
            detailsLocked,
          }),
        );
      },
    );

  managing(orders.command('cancel <id>').description('cancel a held order')).action(
    async (orderId: string, flags: ClientFlags) => show(flags, await connect(flags).cancelOrder({ orderId })),
  );

  managing(orders.command('refund <id>').description('refund a confirmed order, or a part of it'))
    .option('--quantity <n>', 'take back only this many units', integer(1, MAX_STOCK))
    .option('--amount <amount>', 'pay back this much, such as 5.00; alone, it takes back no unit')
    .option('--no-restock', 'take the units out of the sale instead of selling them again')
    .option('--made-at-provider', 'only record money that has been paid back there')
    .option('--key <text>', 'with the same key, running this again refunds nothing more')
    .action(refund);
}
