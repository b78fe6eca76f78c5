import Type from 'typebox';
import type { Order } from '../../domain/order.js';
import { NO_SUCH_SALE, type Refusal } from '../../domain/refusal.js';
import type { Sale } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import type { Api } from '../api.js';
import { preferredWaitMs } from '../headers.js';
import { unlessRefused } from '../problems.js';
import { PageOf, PreferHeader, pageQuery, Slug, Strict, Ulid, viewPage } from '../schemas/common.js';
import { Details, OrderView, viewOrder } from '../schemas/order.js';
import { WAITING } from '../timeouts.js';

const MAX_DETAILS_BYTES = 8192;

export const BUYER = { tags: ['Buyer'], security: [{ buyer: [] }] };
export const OwnOrderParams = Type.Object({ saleId: Slug, orderId: Ulid });

/** Goes on with the sale. One that this instance knows costs no wait. */
export function inSale<Result>(
  catalog: Engine['catalog'],
  saleId: string,
  act: (sale: Sale) => Promise<Result | Refusal>,
): Promise<Result | Refusal> {
  const known = catalog.get(saleId);
  return known ? act(known) : catalog.find(saleId).then((sale) => (sale ? act(sale) : NO_SUCH_SALE));
}

export function buyerOrderRoutes(api: Api, { catalog, ownOrders }: Pick<Engine, 'catalog' | 'ownOrders'>): void {
  const one = { ...BUYER, params: OwnOrderParams, response: { 200: OrderView } };
  const many = { ...BUYER, response: { 200: PageOf(OrderView) } };

  const viewOne = async (saleId: string, act: (sale: Sale) => Promise<Order | Refusal>) =>
    unlessRefused(await inSale(catalog, saleId, act), viewOrder);

  api.get(
    '/v1/orders',
    { schema: { ...many, summary: 'List own recorded orders', querystring: Type.Object(pageQuery('timeAndUlid')) } },
    async ({ buyerId, query }) => viewPage(await ownOrders.list(buyerId, query), viewOrder),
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
    ({ buyerId, params, query }) =>
      inSale(catalog, params.saleId, async (sale) => viewPage(await ownOrders.listIn(sale, buyerId, query), viewOrder)),
  );

  api.get(
    '/v1/sales/:saleId/orders/:orderId',
    {
      ...WAITING,
      schema: { ...one, summary: 'Read an own order, or wait while it is queued', headers: Type.Object(PreferHeader) },
    },
    ({ buyerId, params, raw }) =>
      viewOne(params.saleId, (sale) => ownOrders.get(sale, buyerId, params.orderId, preferredWaitMs(raw, 0))),
  );

  api.patch(
    '/v1/sales/:saleId/orders/:orderId',
    {
      bodyLimit: MAX_DETAILS_BYTES,
      schema: { ...one, summary: 'Set the details of an own order', body: Strict({ details: Details }) },
    },
    ({ buyerId, params, body }) =>
      viewOne(params.saleId, (sale) => ownOrders.setDetails(sale, buyerId, params.orderId, body.details)),
  );

  api.post(
    '/v1/sales/:saleId/orders/:orderId/cancel',
    { schema: { ...one, summary: 'Give up an own hold', body: Strict({}) } },
    ({ buyerId, params }) => viewOne(params.saleId, (sale) => ownOrders.cancel(sale, buyerId, params.orderId)),
  );
}
