import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { type Client, createClient, type DoorbusterError, isPassing } from '../client/index.js';
import { demoFolder } from '../server/data-folder.js';
import { causeOf, Failure, withoutSecrets } from '../server/failure.js';
import { ADMIN_TOKEN, givenSecret, readSecretFile } from '../server/secrets.js';
import { webUrl } from '../server/urls.js';
import { DEFAULT_DATA, setting } from './options.js';

const PATIENCE_MS = 10_000;

export interface ClientFlags {
  url: string;
  data: string;
  demo?: boolean;
  json?: boolean;
}

export const serverOption = () =>
  setting('--url <url>', 'the server').default('http://127.0.0.1:3000').argParser(webUrl('--url'));

/** The flags of every command that manages a running server. */
export function managing(command: Command): Command {
  return command
    .addOption(serverOption())
    .addOption(
      setting('--data <dir>', `where the admin token is, unless ${ADMIN_TOKEN.variable} is set`).default(DEFAULT_DATA),
    )
    .addOption(setting('--demo', "use the demo's admin token"))
    .option('--json', 'print JSON instead of a table');
}

function findToken({ data, demo }: ClientFlags): string {
  const given = givenSecret(ADMIN_TOKEN.variable);
  if (given) return given;
  const folders = demo ? [demoFolder(data)] : [data, demoFolder(data)];
  const path = folders.map((folder) => join(folder, ADMIN_TOKEN.file)).find(existsSync);
  if (path) return readSecretFile(path, '--data');
  throw new Failure(
    `There is no admin token in ${folders[0]}. Set ${ADMIN_TOKEN.variable}, or give the server's --data.`,
  );
}

/** A connection that was cut may work again. One that could not be made is more likely a wrong address. */
function isWorthRetrying(error: DoorbusterError): boolean {
  if (error.code !== 'no_answer' || error.status !== undefined) return isPassing(error);
  const { code } = ((error.cause as Error).cause ?? {}) as NodeJS.ErrnoException;
  return code === 'UND_ERR_SOCKET' || code === 'ECONNRESET';
}

/** A client for the calls that need no token. */
export function connectTo(url: string, token?: string): Client {
  return createClient({ url, token, patienceMs: PATIENCE_MS, retryIf: isWorthRetrying });
}

/** Commands go through the admin API and never open the database, so that the gate hears of every change. */
export function connect(flags: ClientFlags): Client {
  return connectTo(flags.url, findToken(flags));
}

/** What to tell the person whose command failed on a call to the server at `url`. */
export function explain({ code, status, message, errors, cause }: DoorbusterError, url: string): Failure {
  const server = withoutSecrets(url);
  if (code === 'no_answer' && status === undefined) {
    const { name, cause: inner } = cause as Error;
    const usual = name === 'AbortError' ? 'it did not answer in time' : 'the address is malformed';
    return new Failure(`Cannot reach ${server}: ${inner ? causeOf(inner) : usual}. Start the server, or check --url.`);
  }
  if (code === 'no_answer' || code === 'bad_answer') {
    return new Failure(`${server} answered ${status}, and not as Doorbuster does. Check --url.`);
  }
  if (errors.length > 0) return new Failure(...(message.split('\n') as [string]));
  const hint = code === 'unauthorized' ? ` Check ${ADMIN_TOKEN.variable}, --data and --demo.` : '';
  return new Failure(`${message}${hint} (${code})`);
}
