import { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import type { Router } from '../router.js';

/** What every role serves. */
export function operationRoutes(router: Router, engine: Pick<Engine, 'trouble' | 'clock' | 'monitor'>): void {
  router.add('getHealth', async () => ({ status: 'ok' }));

  router.add('getReadiness', async () => {
    const { trouble } = engine;
    return trouble ? new Refusal('unavailable', trouble) : { status: 'ready' };
  });

  router.add('getTime', async () => {
    const epochMs = engine.clock.now();
    return { now: new Date(epochMs).toISOString(), epochMs };
  });

  router.add('getMetrics', async (_request, reply) => {
    const { registry, scrape } = engine.monitor;
    const text = await scrape();
    reply.type(registry.contentType);
    return text;
  });
}
