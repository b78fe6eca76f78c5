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
  /** The same object whenever the pool hands out this connection. */
  connection: object;
  release(): void;
  /** In place of `release`. */
  discard(): void;
}

export interface Server {
  acquire(): Promise<Session>;
  begin(isolationLevel: string | undefined): string[];
  faultOf: Dialect['faultOf'];
  close(): Promise<void>;
}

/** Kysely passes on one query at a time, so several travel as the parameter of one. */
const SEVERAL = 'several';

export const send: Dialect['send'] = async (db, queries) =>
  (await db.executeQuery<unknown[]>(CompiledQuery.raw(SEVERAL, queries))).rows;

class Connection implements DatabaseConnection {
  constructor(
    readonly session: Session,
    private readonly onError: (error: unknown) => never,
  ) {}

  send(queries: readonly CompiledQuery[]): Promise<unknown[][]> {
    return this.session.send(queries).catch(this.onError);
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (query.sql === SEVERAL) return { rows: (await this.send(query.parameters as CompiledQuery[])) as Row[] };
    return { rows: (await this.send([query]))[0] as Row[] };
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
  /** How often a server has been found read-only, and how often it had been when each connection was first used. */
  #failovers = 0;
  readonly #openedAfter = new WeakMap<object, number>();

  constructor(private readonly server: Server) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Connection> {
    const session = await this.server.acquire();
    if (!this.#openedAfter.has(session.connection)) this.#openedAfter.set(session.connection, this.#failovers);
    if (this.#isStale(session)) {
      session.discard();
      return this.acquireConnection();
    }
    return new Connection(session, (error) => {
      if (this.server.faultOf(error) === 'read_only' && !this.#isStale(session)) this.#failovers++;
      throw error;
    });
  }

  async releaseConnection({ session }: Connection): Promise<void> {
    if (this.#isStale(session)) session.discard();
    else session.release();
  }

  async beginTransaction(connection: Connection, { isolationLevel }: TransactionSettings): Promise<void> {
    await connection.send(this.server.begin(isolationLevel).map((text) => CompiledQuery.raw(text)));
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

  /** A demoted primary keeps its connections open. Only new ones follow the address to its successor. */
  #isStale({ connection }: Session): boolean {
    return this.#openedAfter.get(connection) !== this.#failovers;
  }
}
