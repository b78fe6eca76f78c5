import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import type { Order } from '../../domain/order.js';
import { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import { NO_SUCH_SALE } from '../../engine/sales.js';
import { type Api, WAITING } from '../api.js';
import { preferredWaitMs } from '../headers.js';
import { unlessRefused } from '../problems.js';
import { PageOf, PreferHeader, pageQuery, Slug, Strict, Ulid, viewPage } from '../schemas/common.js';
import { Details, OrderView, viewOrder } from '../schemas/order.js';

const MAX_DETAILS_BYTES = 8192;
/** A buyer who acts on an order that is still queued is usually a few milliseconds early. */
export const QUEUED_WAIT_MS = 2000;

export const BUYER = { tags: ['Buyer'], security: [{ buyer: [] }] };
export const OwnOrderParams = Type.Object({ saleId: Slug, orderId: Ulid });

type OwnOrderRequest = Pick<FastifyRequest, 'buyerId'> & { params: { saleId: string; orderId: string } };

export async function findOwnOrder(
  { catalog, orders }: Engine,
  { buyerId, params }: OwnOrderRequest,
  waitMs: number,
): Promise<Order | Refusal> {
  const sale = await catalog.find(params.saleId);
  return sale ? orders.getOwn(sale, buyerId, params.orderId, waitMs) : NO_SUCH_SALE;
}

export function buyerOrderRoutes(api: Api, engine: Engine): void {
  const { catalog, orders } = engine;
  const one = { ...BUYER, params: OwnOrderParams, response: { 200: OrderView } };
  const many = { ...BUYER, response: { 200: PageOf(OrderView) } };

  async function change(request: OwnOrderRequest, write: (order: Order) => Promise<Order | Refusal>) {
    const order = await findOwnOrder(engine, request, QUEUED_WAIT_MS);
    return order instanceof Refusal ? order : unlessRefused(await write(order), viewOrder);
  }

  api.get(
    '/v1/orders',
    { schema: { ...many, summary: 'List own recorded orders', querystring: Type.Object(pageQuery('timeAndUlid')) } },
    async ({ buyerId, query }) => viewPage(await orders.listOfBuyer(buyerId, query), viewOrder),
  );

  api.get(
    '/v1/sales/:saleId/orders',
    {
      schema: {
        ...many,
        summary: 'List own orders in a sale, queued ones too',
        params: Type.Object({ saleId: Slug }),
        querystring: Type.Object(pageQuery('number')),
      },
    },
    async ({ buyerId, params, query }) => {
      const sale = await catalog.find(params.saleId);
      return sale ? viewPage(await orders.listOwn(sale, buyerId, query), viewOrder) : NO_SUCH_SALE;
    },
  );

  api.get(
    '/v1/sales/:saleId/orders/:orderId',
    {
      ...WAITING,
      schema: { ...one, summary: 'Read an own order, or wait while it is queued', headers: Type.Object(PreferHeader) },
    },
    async (request) => unlessRefused(await findOwnOrder(engine, request, preferredWaitMs(request, 0)), viewOrder),
  );

  api.patch(
    '/v1/sales/:saleId/orders/:orderId',
    {
      bodyLimit: MAX_DETAILS_BYTES,
      schema: { ...one, summary: 'Set the details of an own order', body: Strict({ details: Details }) },
    },
    (request) => change(request, (order) => orders.setDetails(order, request.body.details, 'buyer')),
  );

  api.post(
    '/v1/sales/:saleId/orders/:orderId/cancel',
    { schema: { ...one, summary: 'Give up an own hold', body: Strict({}) } },
    (request) => change(request, (order) => orders.cancel(order, 'buyer')),
  );
}
