import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import { MysqlAdapter, MysqlQueryCompiler, sql } from 'kysely';
import mysql from 'mysql2';
import type { Db } from '../tables.js';
import { connect } from './connect.js';
import {
  CONNECT_TIMEOUT_MS,
  codeOf,
  type Dialect,
  type Fault,
  IDLE_TRANSACTION_SECONDS,
  LOCK_TIMEOUT_SECONDS,
  POOL_SIZE,
  type Schema,
  SILENCE_TIMEOUT_MS,
  selectByLists,
} from './dialect.js';
import { insert, update } from './mysql-rows.js';
import { PipelinedDriver, type Server, send } from './pipelined-driver.js';
import type { Tls } from './tls.js';

const SESSION = [
  // The driver escapes values with backslashes, so a server set to NO_BACKSLASH_ESCAPES would read them as SQL.
  // MySQL has no timeout for idle transactions alone, so wait_timeout stands in.
  `set sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1,
    innodb_lock_wait_timeout = ${LOCK_TIMEOUT_SECONDS}, wait_timeout = ${IDLE_TRANSACTION_SECONDS}`,
  'set names utf8mb4',
  // Without gap locks, two sales that insert next to each other do not deadlock.
  'set session transaction isolation level read committed',
];

const FAULTS: Record<string, Fault> = {
  ER_LOCK_DEADLOCK: 'conflict',
  ER_CHECKREAD: 'conflict',
  ER_LOCK_WAIT_TIMEOUT: 'locked',
  ER_DUP_ENTRY: 'duplicate',
  ER_CHECK_CONSTRAINT_VIOLATED: 'check',
  // MariaDB's number for the same, which the driver knows by its meaning in MySQL.
  ER_INNODB_AUTOEXTEND_SIZE_OUT_OF_RANGE: 'check',
  ER_DATA_TOO_LONG: 'data',
  ER_WARN_DATA_OUT_OF_RANGE: 'data',
  ER_TRUNCATED_WRONG_VALUE_FOR_FIELD: 'data',
  ER_OPTION_PREVENTS_STATEMENT: 'read_only',
  ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION: 'read_only',
  ER_READ_ONLY_MODE: 'read_only',
  ER_DISK_FULL: 'full',
  ER_RECORD_FILE_FULL: 'full',
};

const faultOf = (error: unknown) => FAULTS[codeOf(error)];

function socketOf(connection: mysql.PoolConnection): Socket {
  return (connection as unknown as { stream: Socket }).stream;
}

function openPool(url: string, tls: Tls | undefined): mysql.Pool {
  const pool = mysql.createPool({
    uri: url,
    ssl: tls && { ...tls.files, rejectUnauthorized: tls.checks !== 'nothing', verifyIdentity: tls.checks === 'name' },
    connectionLimit: POOL_SIZE,
    queueLimit: 1000,
    // The pool must let go of an idle connection before the server does, and only looks when maxIdle is lower.
    maxIdle: POOL_SIZE - 1,
    idleTimeout: (IDLE_TRANSACTION_SECONDS * 1000) / 2,
    connectTimeout: CONNECT_TIMEOUT_MS,
    decimalNumbers: true,
    multipleStatements: true,
    // It captures a stack for every query otherwise.
    trace: false,
  });
  pool.on('connection', (connection) => {
    const socket = socketOf(connection);
    socket.on('timeout', () => socket.destroy(new Error('The database stopped answering')));
  });
  pool.on('acquire', (connection) => socketOf(connection).setTimeout(SILENCE_TIMEOUT_MS));
  pool.on('release', (connection) => socketOf(connection).setTimeout(0));
  return pool;
}

async function schemaOf(db: Db): Promise<Schema> {
  // Plain utf8mb4_bin ignores trailing spaces. MySQL and MariaDB each have their own name for one that does not.
  const { rows } = await sql<{ name: string }>`
    select collation_name as name from information_schema.collations
    where collation_name in ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin') order by name desc`.execute(db);
  if (!rows[0]) throw new Error('Doorbuster needs MySQL 8.0.19, MariaDB 10.6, or later');
  const options = `engine = InnoDB row_format = dynamic default charset utf8mb4 collate ${rows[0].name}`;
  const unlessDone = (code: string, statement: string) =>
    sql
      .raw(statement)
      .execute(db)
      .catch((error) => {
        if (codeOf(error) !== code) throw error;
      });
  return {
    db,
    text: (length) => `varchar(${length})`,
    longText: 'mediumtext',
    createTable: (name, definition) =>
      sql.raw(`create table if not exists ${name} (${definition}) ${options}`).execute(db),
    addColumn: (table, definition) => unlessDone('ER_DUP_FIELDNAME', `alter table ${table} add column ${definition}`),
    createIndex: (name, definition) => unlessDone('ER_DUP_KEYNAME', `create index ${name} ${definition}`),
  };
}

function serverOf(pool: mysql.Pool): Server {
  const prepared = new WeakSet<mysql.PoolConnection>();
  const getConnection = promisify(pool.getConnection.bind(pool));
  return {
    async acquire() {
      const connection = await getConnection();
      const run = (statements: string[]) =>
        new Promise<unknown[]>((resolve, reject) => {
          connection.query(statements.join(';'), (error, results) => {
            if (error) reject(error);
            else resolve(statements.length > 1 ? (results as unknown[]) : [results]);
          });
        });
      return {
        async send(queries) {
          if (!prepared.has(connection)) await run(SESSION).then(() => prepared.add(connection));
          const results = await run(
            queries.map(({ sql: text, parameters }) =>
              parameters.length > 0 ? mysql.format(text, [...parameters] as never) : text,
            ),
          );
          return results.map((rows) => (Array.isArray(rows) ? rows : []));
        },
        connection,
        release: () => connection.release(),
        discard: () => connection.destroy(),
      };
    },
    begin: (level) => (level ? [`set transaction isolation level ${level}`, 'begin'] : ['begin']),
    faultOf,
    close: promisify(pool.end.bind(pool)),
  };
}

export function openMysql(url: string, tls?: Tls): Dialect {
  const db = connect(new PipelinedDriver(serverOf(openPool(url, tls))), new MysqlAdapter(), new MysqlQueryCompiler());

  const dialect: Dialect = {
    name: 'mysql',
    db,
    begin: 'begin',
    // now() is fixed when the statement starts, which may be seconds before it gets its lock.
    now: sql`floor(unix_timestamp(sysdate(3)) * 1000)`,
    forUpdate: sql`for update`,
    skipLocked: sql`for update skip locked`,
    byIndex: (name) => sql`force index (${sql.raw(name)})`,
    oneOf: (column, values) => sql`${sql.ref(column)} in (${values})`,
    nth: (values, index) => sql`elt(${index}, ${values})`,
    orUpdate: (_keyColumns, assignment) => sql`on duplicate key update ${assignment}`,
    selectByKey: (...args) => selectByLists(dialect, ...args),
    insert,
    update,
    send,
    snapshot: (read) => db.transaction().setIsolationLevel('repeatable read').execute(read),
    withSchemaLock: (migrate) =>
      db.connection().execute(async (connection) => {
        const lock = sql<{ got: number }>`select get_lock('doorbuster_schema', ${LOCK_TIMEOUT_SECONDS}) as got`;
        while ((await lock.execute(connection)).rows[0]?.got !== 1);
        try {
          await migrate(await schemaOf(connection));
        } finally {
          await sql`select release_lock('doorbuster_schema')`.execute(connection);
        }
      }),
    faultOf,
    close: () => db.destroy(),
  };
  return dialect;
}
