import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Cutter } from '../chaos/cutter.js';
import { type Env, type Instance, startInstance } from '../test/support/instance.js';
import { findMariadb, findMysql, findPostgres, findRedis } from '../test/support/programs.js';
import {
  createDatabase,
  type RedisServer,
  runSql,
  startMariadb,
  startMysql,
  startPostgres,
  startRedis,
  type TestServer,
} from '../test/support/servers.js';

export interface Options {
  flags?: string[];
  env?: Env;
  /** Added to each round trip to the database. */
  delayMs?: number;
  /** Another build of the product. */
  main?: string | undefined;
}

export interface SetUp {
  name: string;
  shop: Instance;
  /** The flags that name its Redis and database. */
  flags: string[];
  servers?: { redis: RedisServer; sql: TestServer; database: string };
  /** Runs SQL past the product, to set a scene or to check one. */
  runSql<Row>(text: string): Promise<Row[]>;
  /** Starts a second of its kind, which shares nothing with it. */
  another(options?: Options): Promise<SetUp>;
  stop(): Promise<unknown>;
}

async function embedded({ flags, env, main }: Options): Promise<SetUp> {
  const shop = await startInstance(flags, env, main);
  return {
    name: 'embedded',
    shop,
    flags: [],
    async runSql<Row>(text: string) {
      const file = new Database(join(shop.cwd, 'doorbuster-data/doorbuster.db'));
      const statement = file.prepare<[], Row>(text);
      const rows = statement.reader ? statement.all() : [];
      if (!statement.reader) statement.run();
      file.close();
      return rows;
    },
    another: (options) => embedded({ main, ...options }),
    stop: () => shop.daemon.stop(),
  };
}

async function onRedis(name: string, startSql: () => Promise<TestServer>, options: Options): Promise<SetUp> {
  const { flags = [], env, delayMs, main } = options;
  const [redis, sql] = await Promise.all([startRedis(), startSql()]);
  const database = await createDatabase(sql.url);
  const proxy = delayMs ? await Object.assign(new Cutter(), { delayMs }).start(database) : undefined;
  const shared = ['--redis', redis.url, '--database', proxy?.url ?? database];
  const shop = await startInstance([...shared, ...flags], env, main);
  return {
    name,
    shop,
    flags: shared,
    servers: { redis, sql, database },
    runSql: (text) => runSql(database, text),
    another: (others) => onRedis(name, startSql, { main, ...others }),
    stop: () => Promise.all([shop.daemon.stop(), redis.stop(), sql.stop(), proxy?.stop()]),
  };
}

const [hasMariadb, hasPostgres, hasMysql] = [findMariadb, findPostgres, findMysql].map((find) => findRedis() && find());

/** Each with default settings, so every commit is synced to disk. Those whose servers are not installed are absent. */
export const SET_UPS: Record<string, ((options: Options) => Promise<SetUp>) | undefined> = {
  embedded,
  mariadb: hasMariadb ? (options) => onRedis('MariaDB', startMariadb, options) : undefined,
  postgres: hasPostgres ? (options) => onRedis('PostgreSQL', startPostgres, options) : undefined,
  mysql: hasMysql ? (options) => onRedis('MySQL', startMysql, options) : undefined,
};
