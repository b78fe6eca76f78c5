import Type from 'typebox';
import type { OrderWithPayments } from '../../domain/commands/order-command.js';
import { decimalsOf } from '../../domain/money.js';
import { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import type { Api } from '../api.js';
import { unlessRefused } from '../problems.js';
import { BuyerId, Money, PageOf, pageQuery, Strict, Text, Ulid, viewPage } from '../schemas/common.js';
import {
  AdminOrder,
  Details,
  OrderStatus,
  OrderView,
  PaymentStatus,
  PaymentView,
  viewOrder,
  viewPayment,
} from '../schemas/order.js';
import { ADMIN, SaleParams } from './admin-sales.js';

const Confirmation = Strict({
  reference: Text(255, "The shop's own id for the payment. Sending it again changes nothing."),
  provider: Type.Optional(Text(32, 'Who took the money. The default is "shop".')),
  amount: Type.Optional(Strict({ ...Money.properties, amount: Type.Integer({ minimum: 1 }) })),
});

export function adminOrderRoutes(api: Api, { orders, ownOrders }: Pick<Engine, 'orders' | 'ownOrders'>): void {
  const one = { ...ADMIN, params: Type.Object({ orderId: Ulid }), response: { 200: AdminOrder } };

  const view = async (found: Promise<OrderWithPayments | Refusal>) =>
    unlessRefused(await found, ({ order, payments }) =>
      Object.assign(viewOrder(order), { payments: payments.map(viewPayment) }),
    );

  api.get(
    '/v1/admin/sales/:saleId/orders',
    {
      schema: {
        ...ADMIN,
        summary: 'List the orders of a sale',
        params: SaleParams,
        querystring: Type.Object({
          status: Type.Optional(OrderStatus),
          buyerId: Type.Optional(BuyerId),
          ...pageQuery('number'),
        }),
        response: { 200: PageOf(OrderView) },
      },
    },
    async ({ params, query }) =>
      unlessRefused(await orders.listOfSale(params.saleId, query), (page) => viewPage(page, viewOrder)),
  );

  api.get(
    '/v1/admin/orders',
    {
      schema: {
        ...ADMIN,
        summary: "List one buyer's orders, over all sales",
        querystring: Type.Object({ buyerId: BuyerId, ...pageQuery('timeAndUlid') }),
        response: { 200: PageOf(OrderView) },
      },
    },
    async ({ query }) => viewPage(await ownOrders.list(query.buyerId, query), viewOrder),
  );

  api.get(
    '/v1/admin/orders/:orderId',
    { schema: { ...one, summary: 'Read an order and its payments' } },
    ({ params }) => view(orders.get(params.orderId)),
  );

  api.patch(
    '/v1/admin/orders/:orderId',
    { schema: { ...one, summary: 'Set the details, or erase them with null', body: Strict({ details: Details }) } },
    ({ params, body }) => view(orders.setDetails(params.orderId, body.details)),
  );

  api.post(
    '/v1/admin/orders/:orderId/cancel',
    { schema: { ...one, summary: 'Cancel a held order', body: Strict({}) } },
    ({ params }) => view(orders.cancel(params.orderId)),
  );

  api.post(
    '/v1/admin/orders/:orderId/confirm',
    {
      schema: {
        ...one,
        summary: 'Record a payment that the shop took itself',
        description: 'The payment is `applied`, or `refund_due` if it cannot confirm the order. Look before you ship.',
        body: Confirmation,
      },
    },
    async ({ params, body }) => {
      if (body.amount && decimalsOf(body.amount.currency) === undefined) {
        return new Refusal('invalid_request', `amount.currency "${body.amount.currency}" is unknown.`);
      }
      return view(orders.confirm(params.orderId, { provider: 'shop', ...body }));
    },
  );

  api.post(
    '/v1/admin/orders/:orderId/refund',
    {
      schema: {
        ...one,
        summary: 'Refund a confirmed order',
        body: Strict({
          restock: Type.Optional(
            Type.Boolean({ default: true, description: 'False takes the units out of the stock' }),
          ),
        }),
      },
    },
    ({ params, body }) => view(orders.refund(params.orderId, body.restock ?? true)),
  );

  api.get(
    '/v1/admin/payments',
    {
      schema: {
        ...ADMIN,
        summary: 'List payments',
        querystring: Type.Object({ status: Type.Optional(PaymentStatus), ...pageQuery('ulid') }),
        response: { 200: PageOf(PaymentView) },
      },
    },
    async ({ query }) => viewPage(await orders.listPayments(query), viewPayment),
  );

  api.post(
    '/v1/admin/payments/:paymentId/refunded',
    {
      schema: {
        ...ADMIN,
        summary: 'Record that the shop has paid back a refund itself',
        params: Type.Object({ paymentId: Ulid }),
        body: Strict({}),
        response: { 200: PaymentView },
      },
    },
    async ({ params }) => unlessRefused(await orders.markRefunded(params.paymentId), viewPayment),
  );
}
