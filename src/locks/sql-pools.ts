import type { LockPool, SqlRow, SqlValue } from './sql.js';

interface PgQueryable {
  query(text: string, values: SqlValue[]): Promise<{ rows: SqlRow[] }>;
}

/** The part of `pg.Pool` that is used, so that these types need no driver installed. */
export interface PgPool extends PgQueryable {
  connect(): Promise<
    PgQueryable & {
      release(destroy: boolean): void;
      on(event: 'error', listener: () => void): unknown;
      off(event: 'error', listener: () => void): unknown;
    }
  >;
}

interface MysqlQueryable {
  query(text: string): Promise<[unknown, unknown]>;
  execute(text: string, values: SqlValue[]): Promise<[unknown, unknown]>;
}

/** The part of a pool from `mysql2/promise` that is used. */
export interface MysqlPool extends MysqlQueryable {
  getConnection(): Promise<MysqlQueryable & { release(): void; destroy(): void }>;
}

export function fromPg(pool: PgPool): LockPool {
  const on = (target: PgQueryable) => ({
    dialect: 'postgres' as const,
    query: async (text: string, values: SqlValue[]) => (await target.query(text, values)).rows,
  });
  return {
    ...on(pool),
    async session() {
      const client = await pool.connect();
      // Without a listener, a connection that breaks between queries ends the process. The next query reports it.
      const ignore = () => {};
      client.on('error', ignore);
      return {
        ...on(client),
        end(isBroken) {
          if (!isBroken) client.off('error', ignore);
          client.release(isBroken);
        },
      };
    },
  };
}

export function fromMysql(given: MysqlPool | { promise(): MysqlPool }): LockPool {
  const pool = 'promise' in given ? given.promise() : given;
  const on = (target: MysqlQueryable) => ({
    dialect: 'mysql' as const,
    async query(text: string, values: SqlValue[]) {
      // query() would escape values with backslashes, which a server set to NO_BACKSLASH_ESCAPES reads as SQL.
      const [rows] = await (values.length > 0 ? target.execute(text, values) : target.query(text));
      return Array.isArray(rows) ? (rows as SqlRow[]) : [];
    },
  });
  return {
    ...on(pool),
    async session() {
      const connection = await pool.getConnection();
      return { ...on(connection), end: (isBroken) => (isBroken ? connection.destroy() : connection.release()) };
    },
  };
}
