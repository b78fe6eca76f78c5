import { join } from 'node:path';
import { afterAll, beforeAll, describe, inject, it } from 'vitest';
import type { LedgerAddress } from '../../src/ledger/open.js';
import { tempFolder } from './daemon.js';
import { describeWith, type Need } from './needs.js';
import { findPgbouncer, findRedis } from './programs.js';
import { createDatabase, type RedisServer, startPgbouncer, startRedis, type TestServer } from './servers.js';

const servers = inject('sqlServers');

export const hasRedis = findRedis() !== undefined;

/** For suites that need some shared database, and do not care which. */
export const anySqlServer = servers.PostgreSQL ?? servers.MariaDB ?? servers.MySQL;

export const canScaleOut = hasRedis && anySqlServer !== undefined;

export const anyDatabase = () => createDatabase(String(anySqlServer));

export function onEachSqlServer(suite: (newDatabase: () => Promise<string>) => void): void {
  for (const [name, url] of Object.entries(servers)) describe(`on ${name}`, () => suite(() => createDatabase(url)));
  if (!servers.PostgreSQL) it.skip('on PostgreSQL, which is not installed');
  if (!servers.MariaDB && !servers.MySQL) it.skip('on MySQL or MariaDB, which are not installed');
}

export function onEachDatabase(suite: (newAddress: () => Promise<LedgerAddress>) => void): void {
  describe('on SQLite', () => suite(async () => ({ file: join(tempFolder(), 'ledger.db') })));
  onEachSqlServer((newDatabase) => suite(async () => ({ url: await newDatabase() })));
}

/** A Redis for the enclosing suite. */
export function useRedis(args: string[] = []): () => RedisServer {
  let server: RedisServer;
  beforeAll(async () => {
    server = await startRedis(args);
  });
  afterAll(() => server.stop());
  return () => server;
}

export const PGBOUNCER: Need = {
  name: 'PgBouncer',
  apt: 'pgbouncer postgresql',
  isInstalled: () => Boolean(findPgbouncer() && servers.PostgreSQL),
};

export const startPooler = (poolSize?: number) => startPgbouncer(String(servers.PostgreSQL), poolSize);

/** As `onEachDatabase`, and through a pooler too. */
export function onEachLedger(suite: (newAddress: () => Promise<LedgerAddress>) => void): void {
  onEachDatabase(suite);
  describeWith(PGBOUNCER, 'through PgBouncer', () => {
    let pooler: TestServer;
    beforeAll(async () => {
      pooler = await startPooler();
    });
    afterAll(() => pooler.stop());
    suite(async () => ({ url: await createDatabase(pooler.url) }));
  });
}
