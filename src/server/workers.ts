import cluster, { type Worker } from 'node:cluster';
import type { Logger } from 'pino';
import { AggregatorRegistry } from 'prom-client';
import type { Monitor } from '../runtime/monitor.js';

const RESTART_PAUSE_MS = 1000;

type Message = { kind: 'ready'; url: string } | { kind: 'metrics'; id: number; text?: string };

/**
 * Runs the command again in several processes that share the port, and starts again any that dies. Resolves with their
 * address once all listen. If one fails before that, it has said why, and this process ends too.
 */
export async function superviseWorkers(count: number, log: Logger): Promise<{ url: string; stop(): Promise<void> }> {
  // With the default, this process would accept every connection and pass it on.
  cluster.schedulingPolicy = cluster.SCHED_NONE;
  const metrics = new AggregatorRegistry();
  let phase: 'starting' | 'running' | 'stopping' = 'starting';

  const fork = () =>
    new Promise<string>((ready) => {
      const worker = cluster.fork();
      worker.on('error', (error) => log.error({ err: error }, 'a worker process could not be reached'));
      worker.on('message', async (message: Message) => {
        if (message.kind === 'ready') ready(message.url);
        if (message.kind === 'metrics')
          worker.send({ ...message, text: await metrics.clusterMetrics().catch(() => undefined) });
      });
      worker.on('exit', (code, signal) => {
        if (phase === 'starting') process.exit(1);
        if (phase === 'stopping') return;
        log.error({ code, signal }, 'a worker process ended, and is started again');
        setTimeout(() => phase === 'running' && fork(), RESTART_PAUSE_MS);
      });
    });

  // One goes first, so that a mistake in the settings is reported once.
  const url = await fork();
  await Promise.all(Array.from({ length: count - 1 }, fork));
  phase = 'running';

  async function stop(): Promise<void> {
    phase = 'stopping';
    const workers = Object.values(cluster.workers ?? {}) as Worker[];
    await Promise.all(
      workers.map((worker) => new Promise((resolve) => worker.once('exit', resolve).process.kill('SIGTERM'))),
    );
  }
  return { url, stop };
}

/** In a worker process: reports that it listens, and has a scrape that reaches it answer for all of them. */
export function joinWorkers(url: string, monitor: Monitor): void {
  // Making one is what has this process answer the supervisor's requests.
  new AggregatorRegistry();
  AggregatorRegistry.setRegistries(monitor.registry);
  const scrapes = new Map<number, (text: string | undefined) => void>();
  let lastId = 0;
  process.on('message', (message: Message) => message.kind === 'metrics' && scrapes.get(message.id)?.(message.text));

  monitor.scrape = async () => {
    const id = ++lastId;
    const text = await new Promise<string | undefined>((resolve) => {
      scrapes.set(id, resolve);
      process.send?.({ kind: 'metrics', id });
    });
    scrapes.delete(id);
    if (text === undefined) throw new Error('A worker process did not give its metrics');
    return text;
  };
  process.send?.({ kind: 'ready', url });
}
