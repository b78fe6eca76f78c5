import { type Command, Option } from 'commander';
import type { Static } from 'typebox';
import { ORDER_STATUSES } from '../../domain/order.js';
import type { AdminOrder } from '../../http/schemas/order.js';
import { AdminClient, type ClientFlags, managing, salePath } from '../admin-client.js';
import { integer } from '../options.js';
import { money, print } from '../output.js';
import { addExportCommand } from './csv.js';

export type OrderView = Static<typeof AdminOrder>;

async function callAndShow(flags: ClientFlags, id: string, action?: string, body: object = {}): Promise<void> {
  const client = new AdminClient(flags);
  const path = `/orders/${encodeURIComponent(id)}`;
  const reply = action
    ? client.call<OrderView>('POST', `${path}/${action}`, body)
    : client.call<OrderView>('GET', path);
  print(flags, await reply, (order) => [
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
    .action(async (saleId: string, flags: ClientFlags & { status?: string; buyer?: string; limit?: number }) => {
      const filters = { status: flags.status, buyerId: flags.buyer };
      const found = await new AdminClient(flags).list<OrderView>(`${salePath(saleId)}/orders`, filters, flags.limit);
      print(flags, found, (all) => [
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
    (id: string, flags: ClientFlags) => callAndShow(flags, id),
  );

  managing(orders.command('confirm <id>').description('record a payment that the shop took itself'))
    .requiredOption('--reference <text>', "the shop's own id for the payment")
    .action((id: string, flags: ClientFlags & { reference: string }) =>
      callAndShow(flags, id, 'confirm', { reference: flags.reference }),
    );

  managing(orders.command('cancel <id>').description('cancel a held order')).action((id: string, flags: ClientFlags) =>
    callAndShow(flags, id, 'cancel'),
  );

  managing(orders.command('refund <id>').description('refund a confirmed order'))
    .option('--no-restock', 'take the units out of the sale instead of selling them again')
    .action((id: string, flags: ClientFlags & { restock: boolean }) =>
      callAndShow(flags, id, 'refund', { restock: flags.restock }),
    );
}
