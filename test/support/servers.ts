import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, chownSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { findMariadb, findMysql, findPgbouncer, findPostgres, findRedis } from './programs.js';

const run = promisify(execFile);
const isRoot = process.getuid?.() === 0;
const NOBODY = 65_534;

export interface TestServer {
  url: string;
  daemon: Daemon;
  stop(): Promise<unknown>;
}

/** Its files can be copied while it is stopped. */
export type SqlServer = TestServer & { folder: string };
export type RedisServer = TestServer & { port: number; call(command: string, ...args: string[]): Promise<unknown> };

export async function callRedis(url: string, command: string, ...args: string[]): Promise<unknown> {
  const client = new Redis(url, {
    retryStrategy: () => null,
    protocol: 2,
    enableReadyCheck: false,
    commandTimeout: 10_000,
  });
  client.on('error', () => {});
  return client.call(command, ...args).finally(() => client.disconnect());
}

export async function startRedis(args: string[] = [], program = findRedis()): Promise<RedisServer> {
  const port = await freePort();
  const all = ['--port', String(port), '--bind', '127.0.0.1', '--dir', tempFolder(), '--save', '', ...args];
  const daemon = await new Daemon(String(program), all, (output) => output.includes('Ready to accept')).start();
  const url = `redis://127.0.0.1:${port}`;
  return { url, port, daemon, call: (command, ...rest) => callRedis(url, command, ...rest), stop: () => daemon.stop() };
}

/** Runs SQL past the product, to set a scene or to check one. */
export async function runSql<Row = Record<string, unknown>>(url: string, text: string): Promise<Row[]> {
  if (url.startsWith('mysql:')) {
    const connection = await mysql.createConnection(url);
    return (await connection.query(text).finally(() => connection.end()))[0] as Row[];
  }
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

export async function createDatabase(serverUrl: string): Promise<string> {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await runSql(serverUrl, `create database ${name}`);
  return new URL(`/${name}`, serverUrl).href;
}

/** The servers live in other time zones than the tests, and MySQL's have unhelpful defaults, as real ones do. */
export async function startPostgres(args: string[] = []): Promise<SqlServer> {
  const bin = dirname(realpathSync(String(findPostgres())));
  const folder = tempFolder();
  const user = isRoot ? { uid: NOBODY, gid: NOBODY, cwd: folder } : {};
  if (isRoot) chownSync(folder, NOBODY, NOBODY);
  await run(
    join(bin, 'initdb'),
    ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '-N'],
    user,
  );
  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const all = [
    '-D',
    folder,
    '-p',
    String(port),
    '-h',
    '127.0.0.1',
    '-k',
    folder,
    '-N',
    '300',
    '--timezone=America/Lima',
  ];
  const daemon = await new Daemon(
    join(bin, 'postgres'),
    [...all, ...args],
    () => runSql(url, 'select 1'),
    user,
  ).start();
  return { url, daemon, folder, stop: () => daemon.stop('SIGQUIT') };
}

/** In transaction mode, before every database of the server. */
export async function startPgbouncer(serverUrl: string, poolSize = 20): Promise<TestServer> {
  const [folder, port] = [tempFolder(), await freePort()];
  chmodSync(folder, 0o755);
  writeFileSync(
    join(folder, 'pgbouncer.ini'),
    `[databases]
* = host=127.0.0.1 port=${new URL(serverUrl).port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = ${poolSize}
server_idle_timeout = 5
`,
  );
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
  const daemon = new Daemon(
    String(findPgbouncer()),
    [join(folder, 'pgbouncer.ini')],
    () => runSql(url, 'select 1'),
    user,
  );
  return { url, daemon: await daemon.start(), stop: () => daemon.stop() };
}

async function startMysqlKind(program: string, install: [string, string], args: string[]): Promise<SqlServer> {
  const folder = tempFolder();
  // A server that starts deletes the temporary tables of any other that shares its tmpdir.
  const base = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    `--tmpdir=${folder}`,
    ...(isRoot ? ['--user=root'] : []),
  ];
  await run(install[0], [...base, install[1]]);
  const port = await freePort();
  const url = `mysql://root@127.0.0.1:${port}/mysql`;
  const all = [
    ...base,
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    `--socket=${join(folder, 'socket')}`,
    '--max-connections=300',
    '--default-time-zone=-05:00',
    '--sql-mode=NO_BACKSLASH_ESCAPES',
    '--character-set-server=latin1',
    ...args,
  ];
  const daemon = await new Daemon(program, all, () => runSql(url, 'select 1')).start();
  return { url, daemon, folder: join(folder, 'data'), stop: () => daemon.stop() };
}

export function startMariadb(args: string[] = []): Promise<SqlServer> {
  return startMysqlKind(
    String(findMariadb()),
    ['mariadb-install-db', '--auth-root-authentication-method=normal'],
    args,
  );
}

export function startMysql(args: string[] = []): Promise<SqlServer> {
  const program = String(findMysql());
  return startMysqlKind(program, [program, '--initialize-insecure'], ['--mysqlx=OFF', ...args]);
}
