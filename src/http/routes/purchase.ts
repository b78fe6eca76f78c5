import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { Refusal, type RefusalCode } from '../../domain/refusal.js';
import { MAX_STOCK, type Sale } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import type { Answer } from '../../engine/purchase.js';
import { NO_SUCH_SALE } from '../../engine/sales.js';
import type { Api } from '../api.js';
import { requireBuyer } from '../auth.js';
import type { BuyerTokens } from '../buyer-tokens.js';
import { idempotencyKey, preferredWaitMs, prefersAsync } from '../headers.js';
import { sendProblem } from '../problems.js';
import { IdempotencyHeader, PreferHeader, Slug, Strict } from '../schemas/common.js';
import { OrderView, viewOrder } from '../schemas/order.js';
import { TokenBucket } from '../token-bucket.js';

export const PURCHASE_ROUTE = '/v1/sales/:saleId/orders';
const MAX_PURCHASE_BYTES = 4096;
const USUAL_WAIT_MS = 2000;
const STATUSES = { placed: 201, repeated: 200, queued: 202 };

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
  body: Strict({ quantity: Type.Optional(Type.Integer({ minimum: 1, maximum: MAX_STOCK, default: 1 })) }),
  response: {
    201: { ...OrderView, description: 'The order, committed to the ledger' },
    200: { ...OrderView, description: 'This key already placed an order: here it is as it stands now' },
    202: { ...OrderView, description: 'Status `queued`. The ledger has not answered yet: follow `Location`.' },
  },
};

/** The one route that the crowd hits. It uses callbacks, since each promise here is made 100,000 times a second. */
export function purchaseRoute(api: Api, engine: Engine, tokens: Pick<BuyerTokens, 'verify'>, maxRate?: number): void {
  const { catalog, buying, monitor } = engine;
  const bucket = maxRate === undefined ? undefined : new TokenBucket(maxRate);
  const checkBuyer = requireBuyer(tokens, (reply, { code, detail }) => refuse(reply, code, detail));

  function refuse(reply: FastifyReply, code: RefusalCode, detail?: string): void {
    monitor.answered(code);
    sendProblem(reply, code, detail);
  }

  function send(reply: FastifyReply, sale: Sale, answer: Answer): void {
    if (answer instanceof Refusal) {
      // A draft does not exist for buyers, though one who won before it was hidden can still retry.
      const { code, detail } =
        sale.terms.visibility === 'draft' && answer.code !== 'unavailable' ? NO_SUCH_SALE : answer;
      refuse(reply, code, detail);
      return;
    }
    const { kind, order } = answer;
    monitor.answered(kind);
    if (kind === 'queued' && prefersAsync(reply.request)) reply.header('preference-applied', 'respond-async');
    reply
      .code(STATUSES[kind])
      .header('location', `/v1/sales/${order.saleId}/orders/${order.id}`)
      .header('content-type', 'application/json; charset=utf-8')
      .send(JSON.stringify(viewOrder(order)));
  }

  api.post(
    PURCHASE_ROUTE,
    {
      schema,
      bodyLimit: MAX_PURCHASE_BYTES,
      onRequest(request, reply, done) {
        if (bucket && !bucket.take()) return refuse(reply, 'rate_limited');
        const { headers } = request;
        const sale = catalog.get(request.params.saleId);
        // A request with a key may be a winner's retry. One with a long body has to meet the size limit.
        const plain =
          headers['idempotency-key'] === undefined && Number(headers['content-length'] ?? 0) <= MAX_PURCHASE_BYTES;
        const refusal = plain && sale && sale.terms.visibility !== 'draft' && buying.refuseLocally(sale);
        if (refusal) refuse(reply, refusal);
        else checkBuyer(request, reply, done);
      },
    },
    (request, reply) => {
      const key = idempotencyKey(request);
      if (key instanceof Refusal) return refuse(reply, key.code, key.detail);
      const { buyerId, params, body } = request;
      const waitMs = preferredWaitMs(request, USUAL_WAIT_MS);

      function buy(sale: Sale | undefined): void {
        if (!sale) {
          refuse(reply, NO_SUCH_SALE.code, NO_SUCH_SALE.detail);
          return;
        }
        const purchase = { buyerId, quantity: body.quantity ?? 1, idempotencyKey: key as string | undefined, waitMs };
        void buying.buy(sale, purchase).then((answer) => send(reply, sale, answer));
      }

      const known = catalog.get(params.saleId);
      if (known) buy(known);
      else catalog.find(params.saleId).then(buy, () => refuse(reply, 'unavailable'));
    },
  );
}
