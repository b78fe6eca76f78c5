import type { TestProject } from 'vitest/node';
import { removeTempFolders } from './daemon.js';
import { fetchPackage, findChromium, findMariadb, findMysql, findPostgres, findRedis } from './programs.js';
import { startMariadb, startMysql, startPostgres, type TestServer } from './servers.js';

declare module 'vitest' {
  interface ProvidedContext {
    /** The URL of each SQL server that could be started. */
    sqlServers: Record<string, string>;
  }
}

const NEEDS = [
  { name: 'Redis', find: findRedis, conda: 'valkey-server', apt: 'redis-server' },
  { name: 'PostgreSQL', find: findPostgres, conda: 'postgresql', apt: 'postgresql' },
  { name: 'MySQL or MariaDB', find: () => findMariadb() ?? findMysql(), conda: 'mysql-server', apt: 'mariadb-server' },
  { name: 'browser', find: findChromium, apt: 'chromium' },
];

/** Starts one server of each kind of SQL for the whole run. Each test makes a database of its own in it. */
export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  for (const { name, find, conda, apt } of NEEDS) {
    if (!find() && conda) fetchPackage(conda);
    if (find()) continue;
    const advice = `Install what they need with: sudo apt-get install ${apt}`;
    if (process.env.CI) throw new Error(`The ${name} suites cannot run, and CI skips nothing. ${advice}`);
    console.warn(`Skipping the ${name} suites. ${advice}`);
  }

  const servers = new Map<string, TestServer>();
  if (findPostgres()) servers.set('PostgreSQL', await startPostgres());
  if (findMariadb()) servers.set('MariaDB', await startMariadb());
  if (findMysql()) servers.set('MySQL', await startMysql());
  project.provide('sqlServers', Object.fromEntries(Array.from(servers, ([name, { url }]) => [name, url])));

  return async () => {
    await Promise.all(Array.from(servers.values(), (server) => server.stop()));
    removeTempFolders();
  };
}
