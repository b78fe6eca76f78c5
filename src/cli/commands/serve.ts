import cluster from 'node:cluster';
import type { Command } from 'commander';
import type { Logger } from 'pino';
import { keepNextTickFast, tuneHeap } from '../../runtime/tuning.js';
import { hasSignIn, NO_SIGN_IN } from '../../server/mail-settings.js';
import { readSettings, type ServeFlags, type Settings } from '../../server/settings.js';
import { VERSION } from '../../server/version.js';
import { addServeFlags } from '../serve-flags.js';
import { welcome } from '../welcome.js';

const STOP_TIMEOUT_MS = 25_000;

/** The server's modules are loaded here, so that the other commands start quickly. */
async function start(
  settings: Settings,
  log: Logger,
): Promise<{ url: string; folder?: string; stop(): Promise<void> }> {
  const { workers = 1, maxRate } = settings;
  const { superviseProcesses, joinProcesses } = await import('../../server/processes.js');
  if (workers > 1 && cluster.isPrimary) return superviseProcesses(workers, log);

  const [{ startServer }, { collectDefaultMetrics }] = await Promise.all([
    import('../../server/server.js'),
    import('prom-client'),
  ]);
  tuneHeap();
  const server = await startServer({ ...settings, maxRate: maxRate && Math.ceil(maxRate / workers) }, log);
  collectDefaultMetrics({ register: server.engine.monitor.registry });
  if (workers > 1) joinProcesses(server.url, server.engine.monitor);
  return server;
}

async function serve(flags: ServeFlags): Promise<void> {
  keepNextTickFast();
  const settings = readSettings(flags);
  const log = (await import('../../server/log.js')).createLog(settings.logLevel);
  const server = await start(settings, log);

  // The handlers stay: under npm, one Ctrl-C arrives twice.
  const signalled = new Promise<string>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  if (cluster.isPrimary || flags.workers === 1) {
    const ledger = settings.database?.split(':')[0] ?? 'sqlite';
    const gate = settings.redis ? 'redis' : 'memory';
    const advice = hasSignIn(settings) || settings.role === 'worker' ? undefined : NO_SIGN_IN;
    log.info({ url: server.url, version: VERSION, role: settings.role, ledger, gate, advice }, 'listening');
    // A log collector gets JSON alone.
    if (settings.demo || process.stdout.isTTY)
      process.stdout.write(welcome(server.url, server.folder ?? settings.data, settings));
  }

  log.info({ signal: await signalled }, 'draining');
  setTimeout(() => {
    log.error('gave up draining');
    process.exit(1);
  }, STOP_TIMEOUT_MS).unref();
  await server.stop();
  log.info('stopped');
  cluster.worker?.disconnect();
}

export function addServeCommand(program: Command): void {
  addServeFlags(program.command('serve').description('run the server')).action(serve);
}
