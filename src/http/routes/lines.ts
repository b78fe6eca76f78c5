import Type from 'typebox';
import type { Standing } from '../../domain/line.js';
import { NO_SUCH_SALE, Refusal } from '../../domain/refusal.js';
import { type Sale, stateOf } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import type { Api } from '../api.js';
import { unlessRefused } from '../problems.js';
import { PurchaseBody } from '../purchase-handler.js';
import { pageQuery, Strict, viewTime } from '../schemas/common.js';
import { DrawView, StandingView, viewDraw, viewStanding } from '../schemas/drops.js';
import { SaleParams } from './admin-sales.js';
import { BUYER } from './buyer-orders.js';

async function findShown({ catalog }: Pick<Engine, 'catalog'>, saleId: string): Promise<Sale | Refusal> {
  const sale = await catalog.find(saleId);
  return sale && sale.terms.visibility !== 'draft' ? sale : NO_SUCH_SALE;
}

export function buyerLineRoutes(api: Api, engine: Engine): void {
  const { lines, clock } = engine;
  const path = '/v1/sales/:saleId/line';
  const one = { ...BUYER, params: SaleParams, response: { 200: StandingView } };

  async function answer(saleId: string, act: (sale: Sale) => Promise<Standing | Refusal>) {
    const sale = await findShown(engine, saleId);
    if (sale instanceof Refusal) return sale;
    return unlessRefused(await act(sale), (standing) => viewStanding(standing, stateOf(sale, clock.now()) === 'ended'));
  }

  const response = {
    201: StandingView,
    200: { ...StandingView, description: 'The buyer was in already, and nothing has changed' },
  };
  api.post(
    path,
    {
      schema: {
        ...one,
        summary: 'Join the waitlist, or enter the draw',
        body: Strict({ quantity: PurchaseBody.properties.quantity }),
        response,
      },
    },
    ({ params, buyerId, body }, reply) =>
      answer(params.saleId, async (sale) =>
        unlessRefused(await lines.join(sale, { buyerId, quantity: body.quantity ?? 1 }), ({ standing, isNew }) => {
          reply.code(isNew ? 201 : 200);
          return standing;
        }),
      ),
  );
  api.get(path, { schema: { ...one, summary: 'Read an own place in the line' } }, ({ params, buyerId }) =>
    answer(params.saleId, (sale) => lines.get(sale, buyerId)),
  );
  api.delete(path, { schema: { ...one, summary: 'Leave the line' } }, ({ params, buyerId }) =>
    answer(params.saleId, (sale) => lines.leave(sale, buyerId)),
  );
}

export function drawRoute(api: Api, engine: Engine): void {
  const querystring = Type.Object({
    ...pageQuery('number'),
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, default: 1000 })),
  });
  const summary = 'Read the commitment to a draw, and afterwards its seed and order';
  api.get(
    '/v1/sales/:saleId/draw',
    { schema: { tags: ['Public'], summary, params: SaleParams, querystring, response: { 200: DrawView } } },
    async ({ params, query }, reply) => {
      const sale = await findShown(engine, params.saleId);
      if (sale instanceof Refusal) return sale;
      const { draw } = sale.line;
      if (!draw) return new Refusal('not_found', 'This sale has no draw.');
      const before = { saleId: sale.id, ...viewDraw(sale), drawsAt: viewTime(sale.terms.startsAt) };
      reply.header('cache-control', `public, max-age=${draw.drawnAt ? 60 : 1}`);
      if (!draw.drawnAt) return { ...before, seed: null, entrants: null, items: [], next: null };

      return unlessRefused(
        await engine.lines.list(sale.id, { limit: query.limit ?? 1000, after: query.after }),
        ({ items, next }) => ({
          ...before,
          seed: draw.seed,
          entrants: draw.entrants,
          // Those who joined the waitlist later come after, and have no ticket.
          items: items.flatMap(({ place, ticket, quantity }) =>
            ticket === null ? [] : { position: place, ticket, quantity },
          ),
          next: Number(next) < draw.entrants ? next : null,
        }),
      );
    },
  );
}
