import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type QueryResult,
  type TransactionSettings,
} from 'kysely';

/** One pooled connection. */
export interface Session {
  /** Sends the statements in one round trip, and returns the rows of the last. If one fails, no later one takes effect. */
  send(queries: CompiledQuery[]): Promise<unknown[]>;
  release(): void;
}

export interface Server {
  acquire(): Promise<Session>;
  begin(isolationLevel: string | undefined): string[];
  close(): Promise<void>;
}

class Connection implements DatabaseConnection {
  /** Statements not sent yet. Undefined outside a transaction. */
  held: CompiledQuery[] | undefined;

  constructor(readonly session: Session) {}

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.held && !/^\s*(select|commit)\b/.test(query.sql)) {
      this.held.push(query);
      return { rows: [] };
    }
    return { rows: (await this.session.send([...(this.held?.splice(0) ?? []), query])) as Row[] };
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
