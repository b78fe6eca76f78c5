import { type Command, Option } from 'commander';
import { type AdminOrder, DoorbusterError, newKey, type Order, type OrderStatus, pagesOf } from '../../client/index.js';
import { ORDER_STATUSES } from '../../domain/order.js';
import { MAX_STOCK } from '../../domain/sale.js';
import { Failure } from '../../server/failure.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { integer, readPrice } from '../options.js';
import { money, print } from '../output.js';
import { ordersTable, statusOf } from '../tables.js';
import { addExportCommand } from './csv.js';

function show(flags: ClientFlags, shown: AdminOrder): void {
  print(flags, shown, (order) => [
    ['Id', order.id],
    ['Sale', order.saleId],
    ['Buyer', order.buyerId],
    ['Quantity', order.quantity],
    ['Total', money(order.total)],
    ['Status', order.reason ? `${order.status} (${order.reason})` : order.status],
    ['Created', order.createdAt],
    ['Expires', order.expiresAt],
    ['Details', order.details && JSON.stringify(order.details)],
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

  addExportCommand(orders);

  managing(orders.command('show <id>').description('show an order and its payments')).action(
    async (orderId: string, flags: ClientFlags) => show(flags, await connect(flags).getOrder({ orderId })),
  );

  managing(orders.command('confirm <id>').description('record a payment that the shop took itself'))
    .requiredOption('--reference <text>', "the shop's own id for the payment")
    .action(async (orderId: string, flags: ClientFlags & { reference: string }) =>
      show(flags, await connect(flags).confirmOrder({ orderId, reference: flags.reference })),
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
