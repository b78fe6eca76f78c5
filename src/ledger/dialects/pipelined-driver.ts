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
  send(queries: CompiledQuery[]): Promise<unknown[][]>;
  release(): void;
}

export interface Server {
  acquire(): Promise<Session>;
  begin(isolationLevel: string | undefined): string[];
  close(): Promise<void>;
}

/** Kysely passes on one query at a time, so several travel as the parameter of one. */
const SEVERAL = 'select several';

export const readEach: Dialect['readEach'] = async (db, queries) =>
  (await db.executeQuery<unknown[]>(CompiledQuery.raw(SEVERAL, queries))).rows;

class Connection implements DatabaseConnection {
  /** Statements not sent yet. Undefined outside a transaction. */
  held: CompiledQuery[] | undefined;

  constructor(readonly session: Session) {}

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.held && !/^\s*(select|commit)\b/.test(query.sql)) {
      this.held.push(query);
      return { rows: [] };
    }
    const queries = query.sql === SEVERAL ? (query.parameters as CompiledQuery[]) : [query];
    const results = await this.session.send([...(this.held?.splice(0) ?? []), ...queries]);
    return { rows: (query.sql === SEVERAL ? results.slice(-queries.length) : results.at(-1)) as Row[] };
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield this.executeQuery<Row>(query);
  }
}

/**
 * Holds a transaction's BEGIN and writes back, and sends them with its next read or its COMMIT. In a rush each round
 * trip waits its turn behind the crowd's requests, with the sale locked, so their number sets the order rate.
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
    connection.held = this.server.begin(isolationLevel).map((text) => CompiledQuery.raw(text));
  }

  async commitTransaction(connection: Connection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('commit'));
    connection.held = undefined;
  }

  async rollbackTransaction(connection: Connection): Promise<void> {
    connection.held = undefined;
    // It fails only on a broken connection, which the pool drops. The error that led here is the one to report.
    await connection.executeQuery(CompiledQuery.raw('rollback')).catch(() => {});
  }

  destroy(): Promise<void> {
    return this.server.close();
  }
}
