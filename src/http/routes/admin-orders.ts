import type { OrderWithPayments } from '../../domain/commands/order-command.js';
import type { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import { idempotencyKey } from '../headers.js';
import { unlessRefused } from '../problems.js';
import type { Router } from '../router.js';
import { viewPage } from '../views/common.js';
import { viewAdminOrder, viewAdminRefund, viewOrder, viewPayment } from '../views/order.js';

const view = async (found: Promise<OrderWithPayments | Refusal>) => unlessRefused(await found, viewAdminOrder);

export function adminOrderRoutes(router: Router, { orders }: Pick<Engine, 'orders'>): void {
  router.add('listOrdersOfSale', async ({ params, query }) =>
    unlessRefused(await orders.listOfSale(params.saleId, query), (page) => viewPage(page, viewOrder)),
  );

  router.add('getOrder', ({ params }) => view(orders.get(params.orderId)));
  router.add('editOrder', ({ params, body }) => view(orders.setDetails(params.orderId, body.details)));
  router.add('cancelOrder', ({ params }) => view(orders.cancel(params.orderId)));
  router.add('confirmOrder', ({ params, body }) => view(orders.confirm(params.orderId, { provider: 'shop', ...body })));
  router.add('refundOrder', (request) =>
    unlessRefused(idempotencyKey(request), (key) => view(orders.refund(request.params.orderId, request.body, key))),
  );

  router.add('markRefundDone', async ({ params, body }) =>
    unlessRefused(await orders.settleRefund(params.refundId, body.force ? 'force' : 'done'), viewAdminRefund),
  );
  router.add('retryRefund', async ({ params }) =>
    unlessRefused(await orders.settleRefund(params.refundId, 'retry'), viewAdminRefund),
  );
  router.add('markRefunded', async ({ params }) =>
    unlessRefused(await orders.markRefunded(params.paymentId), viewPayment),
  );
}
