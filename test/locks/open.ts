import { Redis } from 'ioredis';
import { CompiledQuery } from 'kysely';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { type LedgerAddress, openDialect } from '../../src/ledger/open.js';
import {
  forUpdateLocks,
  fromMysql,
  fromPg,
  type Locks,
  multiLocks,
  redisLocks,
  redlock,
  rowLocks,
  type SqlRow,
  zooKeeperLocks,
} from '../../src/locks/index.js';

/** Plain data, so that another process can open the same locks. */
export type Place =
  | { kind: 'redis' | 'redlock' | 'multi'; urls: string[] }
  | { kind: 'row' | 'for-update' | 'zookeeper'; url: string }
  | { kind: 'ledger'; address: LedgerAddress };

export type Defer = (undo: () => unknown) => void;

export function openRedis(url: string, defer: Defer): Redis {
  const redis = new Redis(url, { retryStrategy: () => 50 }).on('error', () => {});
  defer(() => redis.disconnect());
  return redis;
}

export function openPool(url: string, defer: Defer, size = 10) {
  if (url.startsWith('mysql:')) {
    const pool = mysql.createPool({ uri: url, connectionLimit: size });
    defer(() => pool.end().catch(() => {}));
    return fromMysql(pool);
  }
  const pool = new pg.Pool({ connectionString: url, max: size }).on('error', () => {});
  defer(() => pool.end());
  return fromPg(pool);
}

async function build(place: Place, watchdogLeaseMs: number, defer: Defer): Promise<Locks> {
  const options = { watchdogLeaseMs };
  switch (place.kind) {
    case 'redis':
      return redisLocks(openRedis(String(place.urls[0]), defer), options);
    case 'redlock':
      return redlock(
        place.urls.map((url) => openRedis(url, defer)),
        { ...options, serverTimeoutMs: 10_000 },
      );
    case 'multi':
      return multiLocks(
        await Promise.all(place.urls.map((url) => openLocks({ kind: 'redis', urls: [url] }, defer, watchdogLeaseMs))),
      );
    case 'row':
      return rowLocks(openPool(place.url, defer), options);
    case 'for-update':
      return forUpdateLocks(openPool(place.url, defer), options);
    case 'zookeeper':
      return zooKeeperLocks(place.url, { sessionTimeoutMs: Math.ceil(watchdogLeaseMs * 1.5) });
    case 'ledger': {
      const { address } = place;
      const { db, close } = await openDialect(address);
      defer(close);
      const dialect = 'file' in address ? 'sqlite' : address.url.startsWith('mysql:') ? 'mysql' : 'postgres';
      const query = async (text: string, values: unknown[]) =>
        (await db.executeQuery<SqlRow>(CompiledQuery.raw(text, values))).rows;
      return rowLocks({ dialect, query }, options);
    }
  }
}

/** `defer` must undo in reverse. The default lease is too long for any test to wait out. */
export async function openLocks(place: Place, defer: Defer, watchdogLeaseMs = 300_000): Promise<Locks> {
  const locks = await build(place, watchdogLeaseMs, defer);
  defer(() => locks.close());
  return locks;
}
