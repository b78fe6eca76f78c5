import Type from 'typebox';
import { ACTORS } from '../../domain/journal.js';
import { Refusal } from '../../domain/refusal.js';
import { availableOf, MAX_STOCK, type Sale, type Counts as SaleCounts } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import type { NumberedEntry } from '../../engine/sales.js';
import type { Api } from '../api.js';
import { idempotencyKey } from '../headers.js';
import { unlessRefused } from '../problems.js';
import { IdempotencyHeader, PageOf, pageQuery, Slug, Strict, Time, viewPage, viewTime } from '../schemas/common.js';
import {
  ActivityView,
  AdminSale,
  Counts,
  readTerms,
  SaleDraft,
  SaleEdit,
  viewAdminSale,
  viewTerms,
} from '../schemas/sale.js';
import { NO_TIMEOUT } from '../timeouts.js';

export const ADMIN = { tags: ['Admin'], security: [{ admin: [] }] };
export const SaleParams = Type.Object({ saleId: Slug });

const StockChange = Strict({
  delta: Type.Integer({ minimum: -MAX_STOCK, maximum: MAX_STOCK, description: 'Units to add, or if negative remove' }),
  note: Type.Optional(Type.String({ maxLength: 500 })),
});

const Entry = Type.Object(
  { seq: Type.Integer(), type: Type.String(), at: Time, actor: Type.String(), counts: Counts },
  { additionalProperties: true, description: 'The other fields depend on the type.' },
);

const viewCounts = ({ stock, held, sold }: SaleCounts) => ({
  stock,
  held,
  sold,
  available: availableOf({ stock, held, sold }),
});

function viewEntry({ seq, at, counts, ...entry }: NumberedEntry) {
  const shown = 'terms' in entry ? { ...entry, terms: viewTerms(entry.terms) } : { ...entry, key: undefined };
  return { seq, at: viewTime(at), ...shown, counts: viewCounts(counts) };
}

export function adminSaleRoutes(
  api: Api,
  { sales, audit, activity, clock }: Pick<Engine, 'sales' | 'audit' | 'activity' | 'clock'>,
): void {
  const view = (sale: Sale) => viewAdminSale(sale, clock.now());
  const one = { ...ADMIN, params: SaleParams, response: { 200: AdminSale } };

  api.post(
    '/v1/admin/sales',
    { schema: { ...ADMIN, summary: 'Create a sale', body: SaleDraft, response: { 201: AdminSale } } },
    async ({ body }, reply) =>
      unlessRefused(await sales.create(readTerms(body)), (sale) => {
        reply.code(201).header('location', `/v1/admin/sales/${sale.id}`);
        return view(sale);
      }),
  );

  api.get(
    '/v1/admin/sales',
    {
      schema: {
        ...ADMIN,
        summary: 'List all sales',
        querystring: Type.Object(pageQuery('ulid')),
        response: { 200: PageOf(AdminSale) },
      },
    },
    async ({ query }) => viewPage(await sales.list(query), view),
  );

  api.get('/v1/admin/sales/:saleId', { schema: { ...one, summary: 'Read a sale' } }, async ({ params }) =>
    unlessRefused(await sales.get(params.saleId), view),
  );

  api.patch(
    '/v1/admin/sales/:saleId',
    { schema: { ...one, summary: 'Edit, pause or resume a sale. Existing orders stand.', body: SaleEdit } },
    async ({ params, body }) => unlessRefused(await sales.edit(params.saleId, readTerms(body)), view),
  );

  api.post(
    '/v1/admin/sales/:saleId/stock',
    { schema: { ...one, summary: 'Add or remove stock', headers: Type.Object(IdempotencyHeader), body: StockChange } },
    async (request) => {
      const { delta, note = null } = request.body;
      if (delta === 0) return new Refusal('invalid_request', 'delta must not be 0.');
      const key = idempotencyKey(request);
      if (key instanceof Refusal) return key;
      return unlessRefused(await sales.changeStock(request.params.saleId, delta, note, key), view);
    },
  );

  api.get(
    '/v1/admin/sales/:saleId/journal',
    {
      schema: {
        ...one,
        summary: 'Read every change to a sale and its orders',
        querystring: Type.Object({
          actor: Type.Optional(Type.Enum(ACTORS, { type: 'string' })),
          ...pageQuery('number'),
        }),
        response: { 200: PageOf(Entry) },
      },
    },
    async ({ params, query }) =>
      unlessRefused(await sales.journal(params.saleId, query), (page) => viewPage(page, viewEntry)),
  );

  api.get(
    '/v1/admin/sales/:saleId/activity',
    {
      schema: {
        ...one,
        summary: 'Watch a sale: counts over time, refusals and the queue',
        querystring: Type.Object({
          seconds: Type.Optional(Type.Integer({ minimum: 60, maximum: 31_536_000, default: 300 })),
        }),
        response: { 200: ActivityView },
      },
    },
    async ({ params, query }) =>
      unlessRefused(await activity.report(params.saleId, query.seconds ?? 300), ({ sale, steps, ...rest }) => ({
        ...rest,
        sale: view(sale),
        journalSeq: sale.head.seq,
        steps: steps.map((step) => ({ at: viewTime(step.at), ...viewCounts(step), placed: step.placed })),
      })),
  );

  api.get(
    '/v1/admin/sales/:saleId/audit',
    {
      ...NO_TIMEOUT,
      schema: {
        ...one,
        summary: 'Recount a sale from its orders, journal and gate',
        response: { 200: Type.Object({ ok: Type.Boolean(), problems: Type.Array(Type.String()) }) },
      },
    },
    ({ params }) => audit.run(params.saleId),
  );
}
