import type { EmailSignIn } from '../../auth/email-sign-in.js';
import type { OrderWithPayments } from '../../domain/commands/order-command.js';
import { SHOP } from '../../domain/payment.js';
import type { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import { idempotencyKey } from '../headers.js';
import { unlessRefused } from '../problems.js';
import type { Router } from '../router.js';
import { viewPage } from '../views/common.js';
import { viewAdminOrder, viewAdminRefund, viewPayment, viewShopOrder } from '../views/order.js';

const view = async (found: Promise<OrderWithPayments | Refusal>) => unlessRefused(await found, viewAdminOrder);

export function adminOrderRoutes(
  router: Router,
  { orders, orderSearch }: Pick<Engine, 'orders' | 'orderSearch'>,
  signIns: EmailSignIn | undefined,
): void {
  router.add('listOrdersOfSale', async ({ params, query }) =>
    unlessRefused(await orders.listOfSale(params.saleId, query), (page) => viewPage(page, viewShopOrder)),
  );

  router.add('searchOrders', async ({ query }) => {
    const { items, hasMore, next } = await orderSearch.find({ ...query, buyerId: signIns?.buyerIdOf(query.text) });
    return { items: items.map(viewShopOrder), hasMore, next };
  });

  router.add('getOrder', ({ params }) => view(orders.get(params.orderId)));
  router.add('editOrder', ({ params, body, keyName }) => view(orders.by(keyName).edit(params.orderId, body)));
  router.add('cancelOrder', ({ params, keyName }) => view(orders.by(keyName).cancel(params.orderId)));
  router.add('confirmOrder', ({ params, body, keyName }) =>
    view(orders.by(keyName).confirm(params.orderId, { provider: SHOP, ...body })),
  );
  router.add('confirmOrders', async ({ body: { orders: shares, ...receipt }, keyName }) =>
    unlessRefused(await orders.by(keyName).confirmAll(shares, { provider: SHOP, ...receipt }), (all) => ({
      items: all.map(viewAdminOrder),
    })),
  );
  router.add('refundOrder', (request) =>
    unlessRefused(idempotencyKey(request), (key) =>
      view(orders.by(request.keyName).refund(request.params.orderId, request.body, key)),
    ),
  );

  router.add('markRefundDone', async ({ params, body, keyName }) =>
    unlessRefused(
      await orders.by(keyName).settleRefund(params.refundId, body.force ? 'force' : 'done'),
      viewAdminRefund,
    ),
  );
  router.add('retryRefund', async ({ params, keyName }) =>
    unlessRefused(await orders.by(keyName).settleRefund(params.refundId, 'retry'), viewAdminRefund),
  );
  router.add('markRefunded', async ({ params, keyName }) =>
    unlessRefused(await orders.by(keyName).markRefunded(params.paymentId), viewPayment),
  );
}
