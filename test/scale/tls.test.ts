import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hasRedis } from '../support/backends.js';
import { freePort, tempFolder } from '../support/daemon.js';
import { startInstance } from '../support/instance.js';
import { findMariadb, findPostgres, findProgram } from '../support/programs.js';
import { callRedis, runSql, startMariadb, startPostgres, startRedis } from '../support/servers.js';

const PASSWORD = 'p@ss/w:rd#1';
const LOGIN = `shop:${encodeURIComponent(PASSWORD)}`;
const NOBODY = 65_534;

function certificate(name = 'localhost') {
  const folder = tempFolder();
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name}`];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'ignore',
  });
  chmodSync(folder, 0o755);
  if (process.getuid?.() === 0) chownSync(key, NOBODY, NOBODY);
  return { cert, key, folder };
}

const SQL = {
  async PostgreSQL({ cert, key, folder }: ReturnType<typeof certificate>) {
    writeFileSync(
      join(folder, 'hba'),
      'host all postgres 127.0.0.1/32 trust\nhostssl all shop 127.0.0.1/32 scram-sha-256\n',
    );
    const server = await startPostgres([
      '--ssl=on',
      `--ssl_cert_file=${cert}`,
      `--ssl_key_file=${key}`,
      `--hba_file=${join(folder, 'hba')}`,
    ]);
    for (const text of [`create user shop password '${PASSWORD}'`, 'create database shop owner shop'])
      await runSql(server.url, text);
    return server;
  },
  async MariaDB({ cert, key }: ReturnType<typeof certificate>) {
    const server = await startMariadb([`--ssl-cert=${cert}`, `--ssl-key=${key}`]);
    for (const text of [
      'create database shop',
      `grant all on shop.* to shop@localhost identified by '${PASSWORD}' require ssl`,
    ])
      await runSql(server.url, text);
    return server;
  },
};

describe.skipIf(!(hasRedis && findPostgres() && findMariadb() && findProgram('openssl')))('TLS and passwords', () => {
  it.each(['PostgreSQL', 'MariaDB'] as const)(
    'sells on Redis and %s, and trusts no certificate that it was not given',
    async (kind) => {
      const files = certificate();
      const tlsPort = await freePort();
      const tls = [
        '--tls-port',
        String(tlsPort),
        '--tls-cert-file',
        files.cert,
        '--tls-key-file',
        files.key,
        '--tls-auth-clients',
        'no',
      ];
      const [redis, sql] = await Promise.all([startRedis(tls), SQL[kind](files)]);
      onTestFinished(async () => void (await Promise.all([redis.stop(), sql.stop()])));
      await callRedis(
        redis.url,
        'acl',
        'setuser',
        'shop',
        'on',
        `>${PASSWORD}`,
        '~doorbuster:*',
        '&doorbuster:*',
        '+@all',
        '-@admin',
      );
      await callRedis(redis.url, 'acl', 'setuser', 'default', 'off');

      const { protocol, port } = new URL(sql.url);
      const database = (query: string) => ['--database', `${protocol}//${LOGIN}@localhost:${port}/shop?${query}`];
      const trusted = `sslmode=verify-full&sslrootcert=${files.cert}`;
      const gate = ['--redis', `rediss://${LOGIN}@localhost:${tlsPort}`];
      const shop = await startInstance([...gate, ...database(trusted)], { NODE_EXTRA_CA_CERTS: files.cert });
      onTestFinished(async () => void (await shop.daemon.stop()));
      expect((await shop.win(await shop.createSale(), 'ada')).status).toBe('held');

      await expect(startInstance([...gate, ...database(trusted)])).rejects.toThrow(/Cannot use Redis.*self-signed/);
      await expect(startInstance(database('sslmode=verify-full'))).rejects.toThrow(
        /Cannot use the database.*self-signed/,
      );
    },
  );
});
