import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ADMIN_TOKEN, Client, JWT_SECRET } from './client.js';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { ROOT } from './programs.js';

export const MAIN = join(ROOT, 'dist/cli/main.js');

export type Env = Record<string, string | undefined>;

export function environment(env: Env = {}): Env {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('DOORBUSTER_'));
  return { ...Object.fromEntries(own), DOORBUSTER_ADMIN_TOKEN: ADMIN_TOKEN, DOORBUSTER_JWT_SECRET: JWT_SECRET, ...env };
}

export const NO_SECRETS = { DOORBUSTER_ADMIN_TOKEN: undefined, DOORBUSTER_JWT_SECRET: undefined };

export type Instance = Client & { daemon: Daemon; cwd: string };

/** The built command as a process of its own. It keeps its port and folder when its daemon is started again. */
export async function startInstance(args: string[] = [], env: Env = {}, main = MAIN): Promise<Instance> {
  const port = await freePort();
  const cwd = tempFolder();
  const all = [main, 'serve', '--port', String(port), ...args];
  const daemon = new Daemon(process.execPath, all, (output) => output.includes('"listening"'), {
    cwd,
    env: environment(env),
  });
  return Object.assign(new Client(`http://127.0.0.1:${port}`), {
    daemon: await daemon.start(),
    cwd,
    checksReplies: main === MAIN,
  });
}

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export function runCli(args: string[], env: Env = {}, cwd = tempFolder()): Promise<Ran> {
  return new Promise((resolve) => {
    const options = { cwd, env: environment(env), timeout: 100_000, maxBuffer: 2 ** 28 };
    execFile(process.execPath, [MAIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}
