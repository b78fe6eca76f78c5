import { hash } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import Type, { type Static } from 'typebox';
import { pageOf } from '../../domain/page.js';
import { NO_SUCH_SALE } from '../../domain/refusal.js';
import { SALE_STATES, type Sale, stateOf } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import type { Providers } from '../../payments/providers.js';
import type { Api } from '../api.js';
import { PageOf, pageQuery, Slug, Time } from '../schemas/common.js';
import { PublicSale, viewPublicSale } from '../schemas/sale.js';

const MAX_CACHED_BYTES = 16 * 1024 * 1024;
/** A sale's state also changes with the time alone. */
const CACHE_MS = 100;

const Filters = Type.Object({
  sku: Type.Optional(Type.Array(Type.String())),
  state: Type.Optional(Type.Array(Type.Enum(SALE_STATES, { type: 'string' }))),
  groupId: Type.Optional(Slug),
  startsAfter: Type.Optional(Time),
  startsBefore: Type.Optional(Time),
  ...pageQuery('ulid'),
});

function matches(sale: Sale, now: number, filters: Static<typeof Filters>): boolean {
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
  api: Api,
  { catalog, clock }: Pick<Engine, 'catalog' | 'clock'>,
  providers: Providers,
): void {
  const viewSale = (sale: Sale, now: number) =>
    viewPublicSale(
      sale,
      now,
      providers.taking(sale.terms.price).map(({ name }) => name),
      catalog.groupOf(sale) ?? null,
    );
  const cache = new Map<string, { body: Buffer; etag: string }>();
  let cached = { version: -1, until: 0, bytes: 0 };

  function sendCached(reply: FastifyReply, key: string, view: (now: number) => unknown): FastifyReply {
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
    if (reply.request.headers['if-none-match']?.includes(entry.etag)) return reply.code(304).send();
    return reply.type('application/json; charset=utf-8').send(entry.body);
  }

  api.get(
    '/v1/sales',
    {
      schema: {
        summary: 'List public sales',
        tags: ['Public'],
        querystring: Filters,
        response: { 200: PageOf(PublicSale) },
      },
    },
    ({ query }, reply) => {
      sendCached(reply, JSON.stringify(query), (now) =>
        pageOf(
          catalog.all().filter((sale) => matches(sale, now, query)),
          query.limit,
          (sale) => viewSale(sale, now),
          (sale) => sale.uid,
        ),
      );
    },
  );

  api.get(
    '/v1/sales/:saleId',
    {
      schema: {
        summary: 'Read a public or unlisted sale',
        tags: ['Public'],
        params: Type.Object({ saleId: Slug }),
        response: { 200: PublicSale },
      },
    },
    async ({ params }, reply) => {
      const sale = await catalog.find(params.saleId);
      if (!sale || sale.terms.visibility === 'draft') return NO_SUCH_SALE;
      return sendCached(reply, sale.id, (now) => viewSale(sale, now));
    },
  );
}
