import type { Socket } from 'node:net';
import { PostgresAdapter, PostgresQueryCompiler, sql } from 'kysely';
import pg from 'pg';
import { connect } from './connect.js';
import {
  CONNECT_TIMEOUT_MS,
  codeOf,
  type Dialect,
  IDLE_TRANSACTION_SECONDS,
  LOCK_TIMEOUT_SECONDS,
  onConflict,
  POOL_SIZE,
  SILENCE_TIMEOUT_MS,
} from './dialect.js';
import { PipelinedDriver, type Server, send } from './pipelined-driver.js';
import { insert, selectByKey, update } from './postgres-rows.js';

const SCHEMA_LOCK_ID = 0x646f6f72;

// A sale's tables grow a thousandfold between two runs of ANALYZE, and a plan made for the empty table scans it
// once for every batch. Every query here has an index to use.
const SESSION = `
  set lock_timeout = '${LOCK_TIMEOUT_SECONDS}s';
  set idle_in_transaction_session_timeout = '${IDLE_TRANSACTION_SECONDS}s';
  set enable_seqscan = off;
  set enable_bitmapscan = off;
  set jit = off`;

function socketOf(client: pg.PoolClient): Socket {
  return (client as unknown as { connection: { stream: Socket } }).connection.stream;
}

function openPool(url: string): pg.Pool {
  const types = new pg.TypeOverrides();
  // Every bigint and sum in the ledger is below 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    application_name: 'doorbuster',
    types,
    pipeline: true,
  });
  // A connection that breaks between queries emits an error, which would end the process. The pool drops the
  // connection, and the next query reports the trouble if it lasts.
  pool.on('error', () => {});
  pool.on('connect', (client) => {
    client.on('error', () => {});
    socketOf(client).on('timeout', () => socketOf(client).destroy(new Error('The database stopped answering')));
  });
  pool.on('acquire', (client) => socketOf(client).setTimeout(SILENCE_TIMEOUT_MS));
  pool.on('release', (_error, client) => socketOf(client).setTimeout(0));
  return pool;
}

function serverOf(pool: pg.Pool): Server {
  const prepared = new WeakSet<pg.PoolClient>();
  return {
    async acquire() {
      const client = await pool.connect();
      return {
        async send(queries) {
          const socket = socketOf(client);
          socket.cork();
          const setUp = prepared.has(client)
            ? []
            : [client.query(SESSION).then((done) => prepared.add(client) && done)];
          // After an error the server ignores the rest of the transaction, and takes its COMMIT for a ROLLBACK.
          const results = queries.map((query) => client.query(query.sql, [...query.parameters]));
          socket.uncork();
          return (await Promise.all([...setUp, ...results])).slice(setUp.length).map(({ rows }) => rows);
        },
        release: () => client.release(),
      };
    },
    begin: (level = 'read committed') => [`begin isolation level ${level}`],
    close: () => pool.end(),
  };
}

export function openPostgres(url: string): Dialect {
  const db = connect(new PipelinedDriver(serverOf(openPool(url))), new PostgresAdapter(), new PostgresQueryCompiler());

  return {
    name: 'postgres',
    db,
    begin: 'begin isolation level read committed',
    now: sql`floor(extract(epoch from clock_timestamp()) * 1000)::bigint`,
    forUpdate: sql`for update`,
    skipLocked: sql`for update skip locked`,
    byIndex: () => sql``,
    oneOf: (column, values) => sql`${sql.ref(column)} = any(${values}::text[])`,
    nth: (values, index) => sql`(${values}::bigint[])[${index}]`,
    orUpdate: onConflict,
    selectByKey,
    insert,
    update,
    send,
    snapshot: (read) => db.transaction().setIsolationLevel('repeatable read').execute(read),
    withSchemaLock: (migrate) =>
      db.transaction().execute(async (tx) => {
        await sql`set local lock_timeout = 0`.execute(tx);
        await sql`select pg_advisory_xact_lock(${SCHEMA_LOCK_ID})`.execute(tx);
        await migrate({
          db: tx,
          text: (length) => `varchar(${length}) collate "C"`,
          longText: 'text',
          createTable: (name, definition) => sql.raw(`create table if not exists ${name} (${definition})`).execute(tx),
          addColumn: (table, definition) =>
            sql.raw(`alter table ${table} add column if not exists ${definition}`).execute(tx),
          createIndex: (name, definition) => sql.raw(`create index if not exists ${name} ${definition}`).execute(tx),
        });
      }),
    faultOf(error) {
      const code = codeOf(error);
      if (code === '40001' || code === '40P01') return 'conflict';
      if (code === '55P03') return 'locked';
      if (code === '23505') return 'duplicate';
      if (code === '23514') return 'check';
      return code.startsWith('22') ? 'data' : undefined;
    },
    close: () => db.destroy(),
  };
}
