import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Page } from '../domain/page.js';
import { demoFolder } from '../server/data-folder.js';
import { causeOf, Failure, withoutSecrets } from '../server/failure.js';
import { ADMIN_TOKEN, givenSecret, readSecretFile } from '../server/secrets.js';
import { webUrl } from '../server/urls.js';
import { DEFAULT_DATA, setting } from './options.js';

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

/** Returns only a response that succeeded. */
export async function callServer(url: string, path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url.replace(/\/+$/, '') + path, { ...init, redirect: 'error' }).catch((error: Error) => {
    const cause = error.cause ? causeOf(error.cause) : 'the address or the admin token is malformed';
    throw new Failure(`Cannot reach ${withoutSecrets(url)}: ${cause}. Start the server, or check --url.`);
  });
  if (response.status !== 204 && !/json|csv/.test(response.headers.get('content-type') ?? '')) {
    throw new Failure(`${withoutSecrets(url)} answered ${response.status}, and not as Doorbuster does. Check --url.`);
  }
  if (response.ok) return response;
  const { detail, code, errors } = (await response.json()) as { detail: string; code: string; errors?: unknown };
  if (errors) throw new Failure(...(detail.split('\n') as [string]));
  const hint = code === 'unauthorized' ? ` Check ${ADMIN_TOKEN.variable}, --data and --demo.` : '';
  throw new Failure(`${detail}${hint} (${code})`);
}

/** Commands go through the admin API and never open the database, so that the gate hears of every change. */
export class AdminClient {
  readonly url: string;
  readonly #token: string;

  constructor(flags: ClientFlags) {
    this.url = flags.url.replace(/\/+$/, '');
    this.#token = findToken(flags);
  }

  /** `path` follows /v1/admin. A Buffer is sent as it is. */
  async call<Reply>(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply> {
    return (await (await this.send(method, path, body, headers)).json()) as Reply;
  }

  send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Response> {
    return callServer(this.url, `/v1/admin${path}`, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json', ...headers },
      body: body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
  }

  /** Every item of a list, a page at a time. */
  async *pages<Item>(path: string, filters: Record<string, string | undefined> = {}): AsyncGenerator<Item[]> {
    const query = queryOf({ limit: '1000', ...filters });
    for (;;) {
      const { items, next } = await this.call<Page<Item>>('GET', `${path}?${query}`);
      yield items;
      if (next === null) return;
      query.set('after', next);
    }
  }

  async list<Item>(path: string, filters?: Record<string, string | undefined>, limit = Infinity): Promise<Item[]> {
    const all: Item[] = [];
    for await (const items of this.pages<Item>(path, filters)) {
      if (all.push(...items) >= limit) break;
    }
    return all.slice(0, limit);
  }
}

export const salePath = (id: string) => `/sales/${encodeURIComponent(id)}`;

export function queryOf(values: Record<string, string | undefined>): URLSearchParams {
  return new URLSearchParams(
    Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
