import type { onRequestHookHandler } from 'fastify';
import Type from 'typebox';
import { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import type { Api } from '../api.js';
import { Time } from '../schemas/common.js';
import { ADMIN } from './admin-sales.js';

/** What every role serves. */
export function operationRoutes(api: Api, engine: Engine, requireAdmin: onRequestHookHandler): void {
  const probe = { tags: ['Public'], response: { 200: Type.Object({ status: Type.String() }) } };

  api.get('/healthz', { schema: { ...probe, summary: '200 while the process runs' } }, async () => ({ status: 'ok' }));

  api.get('/readyz', { schema: { ...probe, summary: '200 while the instance can sell' } }, async () => {
    const { trouble } = engine;
    return trouble ? new Refusal('unavailable', trouble) : { status: 'ready' };
  });

  api.get(
    '/v1/time',
    {
      schema: {
        summary: 'Read the clock that opens and ends sales',
        tags: ['Public'],
        response: { 200: Type.Object({ now: Time, epochMs: Type.Integer() }) },
      },
    },
    async () => {
      const epochMs = engine.clock.now();
      return { now: new Date(epochMs).toISOString(), epochMs };
    },
  );

  api.get(
    '/metrics',
    { onRequest: requireAdmin, schema: { ...ADMIN, summary: 'Read the Prometheus metrics of this instance' } },
    async (_request, reply) => {
      const { registry, scrape } = engine.monitor;
      const text = await scrape();
      return reply.type(registry.contentType).send(text);
    },
  );
}
