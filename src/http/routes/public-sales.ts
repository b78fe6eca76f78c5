import { hash } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import type { QueryOf } from '../../contract/operations.js';
import { choicesFrom } from '../../domain/group.js';
import { pageOf } from '../../domain/page.js';
import { Refusal } from '../../domain/refusal.js';
import { oldestFirst, type Sale, stateOf } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import type { Providers } from '../../payments/providers.js';
import { type Router, type Sent, sent } from '../router.js';
import { viewSale } from '../views/sale.js';

const MAX_CACHED_BYTES = 16 * 1024 * 1024;
/** A sale's state also changes with the time alone. */
const CACHE_MS = 100;

function matches(sale: Sale, now: number, filters: QueryOf<'listSales'>): boolean {
  const { sku, state, groupId, startsAfter, startsBefore, after = '' } = filters;
  const { terms } = sale;
  return (
    terms.visibility === 'public' &&
    sale.uid > after &&
    (!sku || (terms.sku !== null && sku.includes(terms.sku))) &&
    (!groupId || terms.groupId === groupId) &&
    (!state || state.includes(stateOf(sale, now))) &&
    (!startsAfter || terms.startsAt > Date.parse(startsAfter)) &&
    (!startsBefore || terms.startsAt < Date.parse(startsBefore))
  );
}

/** Served from memory. However often the crowd refreshes, neither Redis nor the database hears of it. */
export function publicSaleRoutes(
  router: Router,
  { catalog, clock }: Pick<Engine, 'catalog' | 'clock'>,
  providers: Providers,
): void {
  const viewOne = (sale: Sale, now: number) =>
    viewSale(
      sale,
      now,
      providers.taking(sale.terms.price).map(({ name }) => name),
      catalog.groupOf(sale) ?? null,
    );
  const viewMany = (sales: Sale[], limit: number, now: number) =>
    pageOf(
      sales,
      limit,
      (sale) => viewOne(sale, now),
      (sale) => sale.uid,
    );
  const cache = new Map<string, { body: Buffer; etag: string }>();
  let cached = { version: -1, until: 0, bytes: 0 };

  function sendCached<View>(reply: FastifyReply, key: string, view: (now: number) => View): Sent<View> {
    const now = clock.now();
    if (cached.version !== catalog.version || now >= cached.until || cached.bytes > MAX_CACHED_BYTES) {
      cache.clear();
      cached = { version: catalog.version, until: now + CACHE_MS, bytes: 0 };
    }
    let entry = cache.get(key);
    if (!entry) {
      const body = Buffer.from(JSON.stringify(view(now)));
      entry = { body, etag: `"${hash('sha1', body, 'base64url')}"` };
      cache.set(key, entry);
      cached.bytes += body.length + key.length;
    }
    reply.header('cache-control', 'public, max-age=1').header('etag', entry.etag);
    // `includes` also finds the tag in a list, and in the weak form that a compressing proxy gives it.
    if (reply.request.headers['if-none-match']?.includes(entry.etag)) return sent(reply.code(304).send());
    return sent(reply.type('application/json; charset=utf-8').send(entry.body));
  }

  router.add('listSales', ({ query }, reply) =>
    sendCached(reply, JSON.stringify(query), (now) => {
      const found = catalog.all().filter((sale) => matches(sale, now, query));
      return viewMany(found, query.limit, now);
    }),
  );

  router.add('getSale', async ({ params }, reply) => {
    const sale = await catalog.findShown(params.saleId);
    return sale instanceof Refusal ? sale : sendCached(reply, sale.id, (now) => viewOne(sale, now));
  });

  router.add('listChoices', async ({ params, query: { limit, after = '' } }, reply) => {
    const sale = await catalog.findShown(params.saleId);
    if (sale instanceof Refusal) return sale;
    return sendCached(reply, `${sale.id} ${limit} ${after}`, (now) => {
      const later = choicesFrom(sale, catalog.membersWith(sale)).filter(({ uid }) => uid > after);
      return viewMany(later.sort(oldestFirst), limit, now);
    });
  });
}
