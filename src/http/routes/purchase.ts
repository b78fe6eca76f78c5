import type { IncomingMessage, ServerResponse } from 'node:http';
import type { onRequestHookHandler } from 'fastify';
import type { PurchaseHandler } from '../purchase-handler.js';
import type { Router } from '../router.js';

const PURCHASE_PATH = /^\/v1\/sales\/([\w-]{1,64})\/orders(?:\?|$)/;

/** Hands a purchase to its handler without Fastify seeing it. False for any other request. */
export function takePurchase(handler: PurchaseHandler, request: IncomingMessage, response: ServerResponse): boolean {
  const saleId = request.method === 'POST' ? PURCHASE_PATH.exec(request.url ?? '')?.[1] : undefined;
  if (saleId !== undefined) handler.handle(request, response, saleId);
  return saleId !== undefined;
}

/** The same handler behind Fastify, for a path that only its router can read. */
export function purchaseRoute(router: Router, handler: PurchaseHandler): void {
  const onRequest: onRequestHookHandler = (request, reply, _done) => {
    reply.hijack();
    handler.handle(request.raw, reply.raw, (request.params as { saleId: string }).saleId);
  };
  const unreachable = () => {
    throw new TypeError('The purchase handler has taken this request');
  };
  // The handler checks the token, and bounds its own waits.
  router.add('buy', unreachable, { onRequest, config: { timeoutMs: null } });
}
