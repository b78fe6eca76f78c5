import { runSql, type SqlServer } from './servers.js';

const SHOP = 'shop@localhost';

/**
 * Plays a failover on one server, as its clients meet it: the connections that they have turn read-only, and new ones take
 * writes. It changes the whole server, so that must be the test's own.
 */
export class Failover {
  readonly #isPostgres: boolean;
  readonly #name: string;
  #privilege = 'super';

  constructor(
    private readonly server: SqlServer,
    private readonly database: string,
  ) {
    this.#isPostgres = database.startsWith('postgres');
    this.#name = new URL(database).pathname.slice(1);
  }

  /** Gives the URL to connect with. MySQL's own root is never read-only. */
  async prepare(): Promise<string> {
    if (this.#isPostgres) return this.database;
    const [found] = await runSql<{ version: string }>(this.server.url, 'select version() as version');
    if (found?.version.includes('MariaDB')) this.#privilege = 'read_only admin';
    await this.#run(`create user ${SHOP}`, `grant all on ${this.#name}.* to ${SHOP}`);
    return this.database.replace('root@', 'shop@');
  }

  /** Old and new connections alike. */
  async stopWrites(): Promise<void> {
    if (!this.#isPostgres) return this.#run('set global read_only = 1');
    await this.#run('alter system set default_transaction_read_only = on', 'select pg_reload_conf()');
  }

  async letNewConnectionsWrite(): Promise<void> {
    if (!this.#isPostgres) return this.#run(`grant ${this.#privilege} on *.* to ${SHOP}`);
    await this.#run(`begin read write; alter database ${this.#name} set default_transaction_read_only = off; commit`);
  }

  /** So that it can be played again. It cuts all connections. */
  async undo(): Promise<void> {
    if (this.#isPostgres) {
      return this.#run(
        'alter system reset default_transaction_read_only',
        'select pg_reload_conf()',
        `begin read write; alter database ${this.#name} reset all; commit`,
        `select pg_terminate_backend(pid) from pg_stat_activity where datname = '${this.#name}'`,
      );
    }
    await this.#run(
      'set global read_only = 0',
      `grant ${this.#privilege} on *.* to ${SHOP}`,
      `revoke ${this.#privilege} on *.* from ${SHOP}`,
    );
    const sessions = await runSql(
      this.server.url,
      "select id as id from information_schema.processlist where user = 'shop'",
    );
    for (const { id } of sessions) await this.#run(`kill ${id}`).catch(() => {});
  }

  async #run(...statements: string[]): Promise<void> {
    for (const statement of statements) await runSql(this.server.url, statement);
  }
}
