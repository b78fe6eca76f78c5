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
export async function superviseProcesses(count: number, log: Logger): Promise<{ url: string; stop(): Promise<void> }> {
  // With the default, this process would accept every connection and pass it on.
  cluster.schedulingPolicy = cluster.SCHED_NONE;
  const metrics = new AggregatorRegistry();
  let phase: 'starting' | 'running' | 'stopping' = 'starting';

  const fork = () =>
    new Promise<string>((ready) => {
      const child = cluster.fork();
      child.on('error', (error) => log.error({ err: error }, 'a child process could not be reached'));
      child.on('message', async (message: Message) => {
        if (message.kind === 'ready') ready(message.url);
        if (message.kind === 'metrics')
          child.send({ ...message, text: await metrics.clusterMetrics().catch(() => undefined) });
      });
      child.on('exit', (code, signal) => {
        if (phase === 'starting') process.exit(1);
        if (phase === 'stopping') return;
        log.error({ code, signal }, 'a child process ended, and is started again');
        setTimeout(() => phase === 'running' && fork(), RESTART_PAUSE_MS);
      });
    });

  // One goes first, so that a mistake in the settings is reported once.
  const url = await fork();
  await Promise.all(Array.from({ length: count - 1 }, fork));
  phase = 'running';

  async function stop(): Promise<void> {
    phase = 'stopping';
    const children = Object.values(cluster.workers ?? {}) as Worker[];
    await Promise.all(
      children.map((child) => new Promise((resolve) => child.once('exit', resolve).process.kill('SIGTERM'))),
    );
  }
  return { url, stop };
}

/** In a child process: reports that it listens, and has a scrape that reaches it answer for all of them. */
export function joinProcesses(url: string, monitor: Monitor): void {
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
    if (text === undefined) throw new Error('A child process did not give its metrics');
    return text;
  };
  process.send?.({ kind: 'ready', url });
}
