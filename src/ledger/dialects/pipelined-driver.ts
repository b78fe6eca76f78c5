import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type QueryResult,
  type TransactionSettings,
} from 'kysely';
import type { Dialect } from './dialect.js';

/** One pooled connection. */
export interface Session {
  /** Sends the statements in one round trip, and returns the rows of each. If one fails, no later one takes effect. */
  send(queries: readonly CompiledQuery[]): Promise<unknown[][]>;
  release(): void;
}

export interface Server {
  acquire(): Promise<Session>;
  begin(isolationLevel: string | undefined): string[];
  close(): Promise<void>;
}

/** Kysely passes on one query at a time, so several travel as the parameter of one. */
const SEVERAL = 'several';

export const send: Dialect['send'] = async (db, queries) =>
  (await db.executeQuery<unknown[]>(CompiledQuery.raw(SEVERAL, queries))).rows;

class Connection implements DatabaseConnection {
  constructor(readonly session: Session) {}

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (query.sql === SEVERAL) return { rows: (await this.session.send(query.parameters as CompiledQuery[])) as Row[] };
    return { rows: (await this.session.send([query]))[0] as Row[] };
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield this.executeQuery<Row>(query);
  }
}

/**
 * Can send several statements at once. In a rush each round trip waits its turn behind the crowd's requests, with sales
 * locked, so their number sets the order rate.
 */
export class PipelinedDriver implements Driver {
  constructor(private readonly server: Server) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Connection> {
    return new Connection(await this.server.acquire());
  }

  async releaseConnection(connection: Connection): Promise<void> {
    connection.session.release();
  }

  async beginTransaction(connection: Connection, { isolationLevel }: TransactionSettings): Promise<void> {
    await connection.session.send(this.server.begin(isolationLevel).map((text) => CompiledQuery.raw(text)));
  }

  async commitTransaction(connection: Connection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('commit'));
  }

  async rollbackTransaction(connection: Connection): Promise<void> {
    // It fails only on a broken connection, which the pool drops. The error that led here is the one to report.
    await connection.executeQuery(CompiledQuery.raw('rollback')).catch(() => {});
  }

  destroy(): Promise<void> {
    return this.server.close();
  }
}
