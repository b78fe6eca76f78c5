import type { OrderWithPayments } from '../../domain/commands/order-command.js';
import type { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import { unlessRefused } from '../problems.js';
import type { Router } from '../router.js';
import { viewPage } from '../views/common.js';
import { viewAdminOrder, viewOrder, viewPayment } from '../views/order.js';

const view = async (found: Promise<OrderWithPayments | Refusal>) => unlessRefused(await found, viewAdminOrder);

export function adminOrderRoutes(router: Router, { orders, ownOrders }: Pick<Engine, 'orders' | 'ownOrders'>): void {
  router.add('listOrdersOfSale', async ({ params, query }) =>
    unlessRefused(await orders.listOfSale(params.saleId, query), (page) => viewPage(page, viewOrder)),
  );
  router.add('listOrdersOfBuyer', async ({ query }) => viewPage(await ownOrders.list(query.buyerId, query), viewOrder));

  router.add('getOrder', ({ params }) => view(orders.get(params.orderId)));
  router.add('editOrder', ({ params, body }) => view(orders.setDetails(params.orderId, body.details)));
  router.add('cancelOrder', ({ params }) => view(orders.cancel(params.orderId)));
  router.add('confirmOrder', ({ params, body }) => view(orders.confirm(params.orderId, { provider: 'shop', ...body })));
  router.add('refundOrder', ({ params, body }) => view(orders.refund(params.orderId, body.restock ?? true)));

  router.add('listPayments', async ({ query }) => viewPage(await orders.listPayments(query), viewPayment));
  router.add('markRefunded', async ({ params }) =>
    unlessRefused(await orders.markRefunded(params.paymentId), viewPayment),
  );
}
