import type { IncomingMessage, ServerResponse } from 'node:http';
import Type from 'typebox';
import type { Api } from '../api.js';
import { PurchaseBody, type PurchaseHandler } from '../purchase-handler.js';
import { IdempotencyHeader, PreferHeader, Slug } from '../schemas/common.js';
import { OrderView } from '../schemas/order.js';
import { NO_TIMEOUT } from '../timeouts.js';

const PURCHASE_PATH = /^\/v1\/sales\/([\w-]{1,64})\/orders$/;

const schema = {
  summary: 'Buy',
  description:
    'A 201 is an order that is committed to the database. A 409 took nothing, and its `code` is `sold_out`, ' +
    '`not_enough_stock`, `limit_reached`, `not_started`, `ended`, `paused` or `price_changed`. ' +
    'After a 503, retry with the same Idempotency-Key.',
  tags: ['Buyer'],
  security: [{ buyer: [] }],
  params: Type.Object({ saleId: Slug }),
  headers: Type.Object({ ...IdempotencyHeader, ...PreferHeader }),
  body: PurchaseBody,
  response: {
    201: { ...OrderView, description: 'The order, committed to the ledger' },
    200: { ...OrderView, description: 'This key already placed an order: here it is as it stands now' },
    202: { ...OrderView, description: 'Status `queued`. The ledger has not answered yet: follow `Location`.' },
  },
};

/** Hands a purchase to its handler without Fastify seeing it. False for any other request. */
export function takePurchase(handler: PurchaseHandler, request: IncomingMessage, response: ServerResponse): boolean {
  const saleId = request.method === 'POST' ? PURCHASE_PATH.exec(request.url ?? '')?.[1] : undefined;
  if (saleId !== undefined) handler.handle(request, response, saleId);
  return saleId !== undefined;
}

/** The same handler behind Fastify, for purchases that need its hooks or its router. */
export function purchaseRoute(api: Api, handler: PurchaseHandler): void {
  api.post(
    '/v1/sales/:saleId/orders',
    {
      // The handler bounds its own waits.
      ...NO_TIMEOUT,
      schema,
      onRequest(request, reply, _done) {
        for (const [name, value] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value ?? '');
        reply.hijack();
        handler.handle(request.raw, reply.raw, request.params.saleId);
      },
    },
    () => {
      throw new TypeError('The purchase handler has taken this request');
    },
  );
}
