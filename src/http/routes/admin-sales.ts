import { Refusal } from '../../domain/refusal.js';
import type { Sale } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import { idempotencyKey, requestKey } from '../headers.js';
import { unlessRefused } from '../problems.js';
import type { Router } from '../router.js';
import { viewPage, viewTime } from '../views/common.js';
import { viewPlace } from '../views/line.js';
import { readTerms, viewAdminSale, viewCounts, viewEntry } from '../views/sale.js';

type Parts = Pick<Engine, 'sales' | 'lines' | 'requests' | 'audit' | 'activity' | 'clock'>;

export function adminSaleRoutes(router: Router, { sales, lines, requests, audit, activity, clock }: Parts): void {
  const view = (sale: Sale) => viewAdminSale(sale, clock.now());

  router.add('createSale', async (request, reply) => {
    const made = await requests.once(
      requestKey(request),
      (key) => sales.create(readTerms(request.body), key),
      ([id]) => sales.get(id),
    );
    return unlessRefused(made, (sale) => {
      reply.code(201).header('location', `${router.prefix}/v1/admin/sales/${sale.id}`);
      return view(sale);
    });
  });

  router.add('listAdminSales', async ({ query }) => viewPage(await sales.list(query), view));

  router.add('getAdminSale', async ({ params }) => unlessRefused(await sales.get(params.saleId), view));

  router.add('editSale', async ({ params, body }) =>
    unlessRefused(await sales.edit(params.saleId, readTerms(body)), view),
  );

  router.add('changeStock', async (request) => {
    const { delta, note = null } = request.body;
    if (delta === 0) return new Refusal('invalid_request', 'delta must not be 0.');
    const key = idempotencyKey(request);
    if (key instanceof Refusal) return key;
    return unlessRefused(await sales.changeStock(request.params.saleId, delta, note, key), view);
  });

  router.add('listJournal', async ({ params, query }) =>
    unlessRefused(await sales.journal(params.saleId, query), (page) => viewPage(page, viewEntry)),
  );

  router.add('listLine', async ({ params, query }) =>
    unlessRefused(await lines.list(params.saleId, query), (page) => viewPage(page, viewPlace)),
  );

  router.add('getActivity', async ({ params, query }) =>
    unlessRefused(await activity.report(params.saleId, query.seconds ?? 300), ({ sale, steps, ...rest }) => ({
      ...rest,
      sale: view(sale),
      journalSeq: sale.head.seq,
      steps: steps.map((step) => ({ at: viewTime(step.at), ...viewCounts(step), placed: step.placed })),
    })),
  );

  router.add('auditSale', ({ params }) => audit.run(params.saleId));
}
