import { Readable } from 'node:stream';
import type { onRequestHookHandler } from 'fastify';
import type { Mistake } from '../../contract/types.js';
import { isTimeZone } from '../../domain/local-time.js';
import { Refusal } from '../../domain/refusal.js';
import type { NewSale } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import { ordersAsCsv } from '../csv/orders.js';
import { planImport } from '../csv/sales.js';
import { MAX_CSV_BYTES } from '../csv/table.js';
import { requestKey } from '../headers.js';
import { Hs256 } from '../hs256.js';
import { FileRefusal, unlessRefused } from '../problems.js';
import { takeRawBodies } from '../raw-bodies.js';
import type { Request, Router } from '../router.js';
import { viewPlannedSale } from '../views/sale.js';

const MAX_MISTAKES = 100;
const LINK_MS = 60_000;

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

/** Must be added apart, since its body is a file. */
export function importRoute(router: Router, engine: Pick<Engine, 'sales' | 'groups' | 'requests'>): void {
  const { sales, requests } = engine;
  const bytesOf = takeRawBodies(router.api);

  async function plan({ body, query }: Request<'importSales'>): Promise<NewSale[] | Refusal> {
    const refusal = refuseZone(query);
    if (refusal) return refusal;
    const { planned, mistakes } = await planImport(engine, bytesOf(body), query);
    if (mistakes.length === 0) return planned;
    const errors = mistakes.slice(0, MAX_MISTAKES);
    const detail = [`Nothing was imported. Mistakes: ${mistakes.length}.`, ...errors.map(describe)].join('\n');
    return new FileRefusal(detail, errors);
  }

  router.add(
    'importSales',
    async (request, reply) => {
      if (request.query.preview) {
        return unlessRefused(await plan(request), (planned) => ({ items: planned.map(viewPlannedSale) }));
      }
      const made = await requests.once(
        requestKey(request),
        async (key) => unlessRefused(await plan(request), (planned) => sales.createAll(planned, key)),
        (ids) => sales.getAll(ids),
      );
      return unlessRefused(made, (all) => {
        reply.code(201);
        return { items: all.map((sale) => viewPlannedSale({ ...sale, stock: sale.counts.stock })) };
      });
    },
    { bodyLimit: MAX_CSV_BYTES },
  );
}

/** A browser can stream a download to disk only from a plain link, so a link can stand in for the admin token. */
export function exportRoutes(
  router: Router,
  { orders, sales, clock, monitor }: Pick<Engine, 'orders' | 'sales' | 'clock' | 'monitor'>,
  secret: string,
): void {
  const signer = new Hs256(`${secret} export link`);

  const allowLink: onRequestHookHandler = function (request, reply, done) {
    const [, signed = '', expires, signature = ''] =
      /^(.*[?&]expires=(\d+))&signature=([\w-]+)$/.exec(request.url) ?? [];
    if (Number(expires) > clock.now() && signer.verify(signed, signature)) done();
    else router.guards.admin.call(this, request, reply, done);
  };

  router.add('createExportLink', async ({ params, body }) => {
    const signed = `/v1/admin/sales/${params.saleId}/orders.csv?${new URLSearchParams({ ...body, expires: String(clock.now() + LINK_MS) })}`;
    return refuseZone(body) ?? { path: `${signed}&signature=${signer.sign(signed)}` };
  });

  router.add(
    'exportOrders',
    async ({ params, query }, reply) => {
      const sale = refuseZone(query) ?? (await sales.get(params.saleId));
      if (sale instanceof Refusal) return sale;
      const csv = Readable.from(ordersAsCsv(orders.allOfSale(sale.id, query.status), query), { objectMode: false });
      csv.on('error', (error) => monitor.fault('export', error));
      reply.headers({
        'content-disposition': `attachment; filename="${sale.id}-orders.csv"`,
        'cache-control': 'no-store',
      });
      reply.type('text/csv; charset=utf-8');
      return csv;
    },
    { onRequest: allowLink },
  );
}
