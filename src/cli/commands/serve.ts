import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { addServeFlags, readSettings, type ServeFlags } from '../settings.js';
import { VERSION } from '../version.js';
import { welcome } from '../welcome.js';

const STOP_TIMEOUT_MS = 25_000;

function tuneHeap(): void {
  // On a machine with memory to spare, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Requests that wait for a commit outlive one young collection, from which V8 concludes that all will be long-lived.
  setFlagsFromString('--no-allocation-site-pretenuring');
}

async function serve(flags: ServeFlags): Promise<void> {
  const settings = readSettings(flags);
  // Loaded here, so that the other commands start quickly.
  const [{ startServer }, { createLog }, { collectDefaultMetrics }] = await Promise.all([
    import('../server.js'),
    import('../log.js'),
    import('prom-client'),
  ]);
  tuneHeap();
  const log = createLog(settings.logLevel);
  const server = await startServer(settings, log);
  collectDefaultMetrics({ register: server.engine.monitor.registry });
  // The handlers stay: under npm, one Ctrl-C arrives twice.
  const signalled = new Promise<string>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));

  const ledger = settings.database?.split(':')[0] ?? 'sqlite';
  const gate = settings.redis ? 'redis' : 'memory';
  log.info({ url: server.url, version: VERSION, role: settings.role, ledger, gate }, 'listening');
  // A log collector gets JSON alone.
  if (settings.demo || process.stdout.isTTY) process.stdout.write(welcome(server.url, server.folder, settings));

  log.info({ signal: await signalled }, 'draining');
  setTimeout(() => {
    log.error('gave up draining');
    process.exit(1);
  }, STOP_TIMEOUT_MS).unref();
  await server.stop();
  log.info('stopped');
}

export function addServeCommand(program: Command): void {
  addServeFlags(program.command('serve').description('run the server')).action(serve);
}
