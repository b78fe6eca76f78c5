import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, readFileSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connectRedis } from '../../src/gate/redis-connection.js';
import { openDialect } from '../../src/ledger/open.js';
import { anyDatabase, hasRedis } from '../support/backends.js';
import { Daemon, freePort, tempFolder } from '../support/daemon.js';
import { startInstance } from '../support/instance.js';
import { findMariadb, findPostgres, findProgram, findRedis } from '../support/programs.js';
import { callRedis, runSql, startMariadb, startPostgres, startRedis } from '../support/servers.js';
import { until } from '../support/wait.js';

const PASSWORD = 'p@ss/w:rd#1';
const LOGIN = `shop:${encodeURIComponent(PASSWORD)}`;
const NOBODY = 65_534;

function certificate(name = 'localhost') {
  const folder = tempFolder();
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name},IP:127.0.0.1`];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'ignore',
  });
  chmodSync(folder, 0o755);
  if (process.getuid?.() === 0) chownSync(key, NOBODY, NOBODY);
  return { cert, key, folder };
}

type Certificate = ReturnType<typeof certificate>;

const tlsFlags = ({ cert, key }: Certificate, port: number) =>
  Object.entries({ port, 'cert-file': cert, 'key-file': key, 'ca-cert-file': cert, 'auth-clients': 'no' }).flatMap(
    ([name, value]) => [`--tls-${name}`, String(value)],
  );

/** Each gives its URL. Its servers take TLS on the ports that they announce, and want the password. */
const TOPOLOGIES = {
  async Sentinel(files: Certificate) {
    const [port, sentinelPort, file] = [await freePort(), await freePort(), join(tempFolder(), 'sentinel.conf')];
    const primary = await startRedis([...tlsFlags(files, port), '--requirepass', PASSWORD]);
    const lines = [
      'port 0',
      'bind 127.0.0.1',
      'requirepass watch',
      `sentinel monitor gate 127.0.0.1 ${port} 1`,
      `sentinel auth-pass gate "${PASSWORD}"`,
    ];
    writeFileSync(file, `${lines.join('\n')}\n`);
    const flags = [file, '--sentinel', ...tlsFlags(files, sentinelPort), '--tls-replication', 'yes'];
    const sentinel = await new Daemon(String(findRedis()), flags, (output) => output.includes('+monitor')).start();
    onTestFinished(async () => void (await Promise.all([primary.stop(), sentinel.stop()])));
    return `rediss+sentinel://:${encodeURIComponent(PASSWORD)}@localhost:${sentinelPort}/gate?sentinelPassword=watch`;
  },
  async Cluster(files: Certificate) {
    const port = await freePort();
    const cluster = [
      '--cluster-enabled',
      'yes',
      '--tls-cluster',
      'yes',
      '--cluster-announce-ip',
      '127.0.0.1',
      '--cluster-port',
      String(await freePort()),
    ];
    const node = await startRedis([...tlsFlags(files, port), ...cluster]);
    onTestFinished(async () => void (await node.stop()));
    await node.call('cluster', 'addslotsrange', '0', '16383');
    await until(async () => String(await node.call('cluster', 'info')).includes('cluster_state:ok'));
    await node.call('config', 'set', 'requirepass', PASSWORD);
    return `rediss+cluster://:${encodeURIComponent(PASSWORD)}@localhost:${port}`;
  },
};

const SQL = {
  async PostgreSQL({ cert, key, folder }: Certificate) {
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
  async MariaDB({ cert, key }: Certificate) {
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
      const [redis, sql] = await Promise.all([startRedis(tlsFlags(files, tlsPort)), SQL[kind](files)]);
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

  it.each([
    ['PostgreSQL', 'sslmode', 'sslrootcert', ['prefer', 'require', 'verify-ca', 'verify-full', 'disable']],
    ['MariaDB', 'ssl-mode', 'ssl-ca', ['PREFERRED', 'REQUIRED', 'VERIFY_CA', 'VERIFY_IDENTITY', 'DISABLED']],
  ] as const)(
    "reads each mode as %s's own client does",
    async (kind, mode, ca, [prefer, require, byAuthority, byName, off]) => {
      const [files, stranger] = [certificate('db.example'), certificate()];
      const sql = await SQL[kind](files);
      onTestFinished(async () => void (await sql.stop()));
      const { protocol, port } = new URL(sql.url);
      const outcomeOf = (query: string, login = LOGIN) =>
        openDialect({ url: `${protocol}//${login}@localhost:${port}/shop?${query}` }).then(
          (dialect) => dialect.close().then(() => 'connects'),
          (error) => error.message,
        );
      vi.stubEnv('SSL_CERT_FILE', files.cert);
      onTestFinished(() => void vi.unstubAllEnvs());
      const outcomes = {
        '': /connects/,
        [`${mode}=${prefer}`]: /connects/,
        [`${mode}=${require}`]: /connects/,
        [`${mode}=${require}&${ca}=${stranger.cert}`]: /self-signed/,
        [`${mode}=${byAuthority}&${ca}=${files.cert}`]: /connects/,
        [`${mode}=${byAuthority}&${ca}=${stranger.cert}`]: /self-signed/,
        [`${mode}=${byName}&${ca}=${files.cert}`]: /does not match/,
        [`${mode}=${off}`]: /no encryption|Access denied/,
        [`${mode}=always`]: /must be one of/,
        'sslrootcert=system': /does not match/,
        'sslrootcert=system&sslmode=require': /needs sslmode=verify-full/,
      };
      for (const [query, outcome] of Object.entries(outcomes)) expect(await outcomeOf(query), query).toMatch(outcome);
      expect(await outcomeOf('', 'shop:wrong')).toMatch(/password/);
    },
  );

  it('falls back where TLS is only preferred', async () => {
    const url = await anyDatabase();
    await (await openDialect({ url: `${url}?sslmode=prefer` })).close();
    await expect(openDialect({ url: `${url}?sslmode=require` })).rejects.toThrow(/does not support/);
  });

  it.each(['rediss', 'rediss+cluster'])('names the host to a proxy in front of %s', async (scheme) => {
    const { cert, key } = certificate();
    const names: string[] = [];
    const proxy = createServer({
      cert: readFileSync(cert),
      key: readFileSync(key),
      SNICallback: (name, done) => {
        names.push(name);
        done(null);
      },
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    let connections = 0;
    proxy.on('connection', () => connections++);
    await expect(
      connectRedis(`${scheme}://localhost:${(proxy.address() as AddressInfo).port}`, () => {}),
    ).rejects.toThrow();
    expect([connections > 0, names]).toEqual([true, Array(connections).fill('localhost')]);
  });

  it.each(['Sentinel', 'Cluster'] as const)('sells on Redis %s, and says so if it cannot trust it', async (kind) => {
    const files = certificate();
    const args = ['--redis', await TOPOLOGIES[kind](files), '--database', await anyDatabase()];
    const shop = await startInstance(args, { NODE_EXTRA_CA_CERTS: files.cert });
    onTestFinished(async () => void (await shop.daemon.stop()));
    expect((await shop.win(await shop.createSale(), 'ada')).status).toBe('held');
    await expect(startInstance(args)).rejects.toThrow(/Cannot use Redis.*self-signed/);
    const mistyped = args.map((arg) => arg.replace('p%40ss', 'pass'));
    await expect(startInstance(mistyped, { NODE_EXTRA_CA_CERTS: files.cert })).rejects.toThrow(/WRONGPASS/);
  });
});
