import { Readable } from 'node:stream';
import type { onRequestHookHandler } from 'fastify';
import Type from 'typebox';
import { isTimeZone } from '../../domain/local-time.js';
import { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import type { Api } from '../api.js';
import { DECIMAL_MARKS } from '../csv/numbers.js';
import { ordersAsCsv } from '../csv/orders.js';
import { planImport } from '../csv/sales.js';
import { MAX_CSV_BYTES, type Mistake } from '../csv/table.js';
import { DATE_ORDERS } from '../csv/times.js';
import { Hs256 } from '../hs256.js';
import { problemOf, setProblemHead, unlessRefused } from '../problems.js';
import { takeRawBodies } from '../raw-bodies.js';
import { Strict, Text } from '../schemas/common.js';
import { OrderStatus } from '../schemas/order.js';
import { PlannedSale, viewTerms } from '../schemas/sale.js';
import { NO_TIMEOUT } from '../timeouts.js';
import { ADMIN, SaleParams } from './admin-sales.js';

const MAX_MISTAKES = 100;
const LINK_MS = 60_000;

const style = {
  timeZone: Type.Optional(Text(64, 'Such as Asia/Shanghai or UTC+8')),
  decimalMark: Type.Optional(Type.Enum(DECIMAL_MARKS, { type: 'string' })),
};
const ImportQuery = Type.Object({
  ...style,
  preview: Type.Optional(Type.Enum(['true', 'false'], { type: 'string', description: 'True makes nothing' })),
  encoding: Type.Optional(Text(32, 'The default is utf-8')),
  dateOrder: Type.Optional(Type.Enum(DATE_ORDERS, { type: 'string' })),
  currency: Type.Optional(Text(3, 'For rows that name none')),
});
const exportOptions = { ...style, status: Type.Optional(OrderStatus) };

function refuseZone({ timeZone }: { timeZone?: string }): Refusal | undefined {
  if (timeZone === undefined || isTimeZone(timeZone)) return undefined;
  return new Refusal(
    'invalid_request',
    `The time zone "${timeZone}" is unknown. Use a name such as Asia/Shanghai, or UTC+8.`,
  );
}

function describe({ row, column, message }: Mistake): string {
  const place = [row && `row ${row}`, column && `column ${column}`].filter(Boolean).join(', ');
  return place ? `${place}: ${message}` : message;
}

/** Needs a scope of its own, since its body is a file. */
export function importRoute(api: Api, engine: Engine): void {
  const bytesOf = takeRawBodies(api);
  const Made = Type.Object({ items: Type.Array(PlannedSale) });
  const schema = {
    ...ADMIN,
    summary: 'Make sales from a CSV file, all or none',
    description: 'The body is the file. A 400 lists `errors`, each with `row`, `column` and `message`.',
    querystring: ImportQuery,
    response: { 200: Made, 201: Made },
  };
  api.post(
    '/v1/admin/sales/import',
    { ...NO_TIMEOUT, bodyLimit: MAX_CSV_BYTES, schema },
    async ({ body, query }, reply) => {
      const refusal = refuseZone(query);
      if (refusal) return refusal;
      const { planned, mistakes } = await planImport(engine, bytesOf(body), query);
      if (mistakes.length > 0) {
        const errors = mistakes.slice(0, MAX_MISTAKES);
        const detail = [`Nothing was imported. Mistakes: ${mistakes.length}.`, ...errors.map(describe)].join('\n');
        setProblemHead(reply, 'invalid_request');
        return { ...problemOf(new Refusal('invalid_request', detail)), errors };
      }
      const items = planned.map(({ terms, ...sale }) => ({ ...sale, ...viewTerms(terms) }));
      if (query.preview === 'true') return { items };
      return unlessRefused(await engine.sales.createAll(planned), () => {
        reply.code(201);
        return { items };
      });
    },
  );
}

/** A browser can stream a download to disk only from a plain link, so a link can stand in for the admin token. */
export function exportRoutes(
  api: Api,
  { orders, sales, clock, monitor }: Pick<Engine, 'orders' | 'sales' | 'clock' | 'monitor'>,
  requireAdmin: onRequestHookHandler,
  secret: string,
): void {
  const signer = new Hs256(`${secret} export link`);

  const allowLink: onRequestHookHandler = function (request, reply, done) {
    const [, signed = '', expires, signature = ''] =
      /^(.*[?&]expires=(\d+))&signature=([\w-]+)$/.exec(request.url) ?? [];
    if (Number(expires) > clock.now() && signer.verify(signed, signature)) done();
    else requireAdmin.call(this, request, reply, done);
  };

  api.post(
    '/v1/admin/sales/:saleId/export-link',
    {
      onRequest: requireAdmin,
      schema: {
        ...ADMIN,
        summary: 'Get a link to the CSV export that needs no token, for a minute',
        params: SaleParams,
        body: Strict(exportOptions),
        response: { 200: Type.Object({ path: Type.String() }) },
      },
    },
    async ({ params, body }) => {
      const signed = `/v1/admin/sales/${params.saleId}/orders.csv?${new URLSearchParams({ ...body, expires: String(clock.now() + LINK_MS) })}`;
      return refuseZone(body) ?? { path: `${signed}&signature=${signer.sign(signed)}` };
    },
  );

  api.get(
    '/v1/admin/sales/:saleId/orders.csv',
    {
      ...NO_TIMEOUT,
      onRequest: allowLink,
      schema: {
        ...ADMIN,
        summary: 'Export the orders of a sale',
        params: SaleParams,
        querystring: Type.Object(exportOptions),
      },
    },
    async ({ params, query }, reply) => {
      const sale = refuseZone(query) ?? (await sales.get(params.saleId));
      if (sale instanceof Refusal) return sale;
      const csv = Readable.from(ordersAsCsv(orders.allOfSale(sale.id, query.status), query), { objectMode: false });
      csv.on('error', (error) => monitor.fault('export', error));
      reply.headers({
        'content-disposition': `attachment; filename="${sale.id}-orders.csv"`,
        'cache-control': 'no-store',
      });
      return reply.type('text/csv; charset=utf-8').send(csv);
    },
  );
}
