import { type Instance, startInstance } from '../test/support/instance.js';
import { findMariadb, findPostgres, findRedis } from '../test/support/programs.js';
import {
  createDatabase,
  type RedisServer,
  startMariadb,
  startPostgres,
  startRedis,
  type TestServer,
} from '../test/support/servers.js';

export interface SetUp {
  name: string;
  shop: Instance;
  /** The flags that name its Redis and database. */
  flags: string[];
  servers?: { redis: RedisServer; sql: TestServer; database: string };
  /** Starts a second of its kind, which shares nothing with it. */
  another(): Promise<SetUp>;
  stop(): Promise<unknown>;
}

async function embedded(): Promise<SetUp> {
  const shop = await startInstance();
  return { name: 'embedded', shop, flags: [], another: embedded, stop: () => shop.daemon.stop() };
}

async function onRedis(name: string, startSql: () => Promise<TestServer>): Promise<SetUp> {
  const [redis, sql] = await Promise.all([startRedis(), startSql()]);
  const database = await createDatabase(sql.url);
  const flags = ['--redis', redis.url, '--database', database];
  const shop = await startInstance(flags);
  return {
    name,
    shop,
    flags,
    servers: { redis, sql, database },
    another: () => onRedis(name, startSql),
    stop: () => Promise.all([shop.daemon.stop(), redis.stop(), sql.stop()]),
  };
}

/** Each with default settings, so every commit is synced to disk. Those whose servers are not installed are absent. */
export const SET_UPS: Record<string, (() => Promise<SetUp>) | undefined> = {
  embedded,
  mariadb: findRedis() && findMariadb() ? () => onRedis('MariaDB', startMariadb) : undefined,
  postgres: findRedis() && findPostgres() ? () => onRedis('PostgreSQL', startPostgres) : undefined,
};
