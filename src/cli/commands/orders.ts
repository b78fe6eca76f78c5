import { type Command, Option } from 'commander';
import { type AdminOrder, type Order, type OrderStatus, pagesOf } from '../../client/index.js';
import { ORDER_STATUSES } from '../../domain/order.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { integer } from '../options.js';
import { money, print } from '../output.js';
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
    ...order.payments.map((p) => ['Payment', `${p.id} ${p.status}: ${money(p.amount)}, ${p.provider} ${p.reference}`]),
  ]);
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
      print(flags, found.slice(0, limit), (all) => [
        ['ID', 'BUYER', 'QUANTITY', 'TOTAL', 'STATUS', 'CREATED'],
        ...all.map((order) => [
          order.id,
          order.buyerId,
          order.quantity,
          money(order.total),
          order.status,
          order.createdAt,
        ]),
      ]);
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

  managing(orders.command('refund <id>').description('refund a confirmed order'))
    .option('--no-restock', 'take the units out of the sale instead of selling them again')
    .action(async (orderId: string, flags: ClientFlags & { restock: boolean }) =>
      show(flags, await connect(flags).refundOrder({ orderId, restock: flags.restock })),
    );
}
