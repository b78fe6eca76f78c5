import { describe, expect, it, onTestFinished } from 'vitest';
import { PGBOUNCER, startPooler } from '../support/backends.js';
import { SOUND, tally, times } from '../support/client.js';
import { Failover } from '../support/failover.js';
import { startShop } from '../support/in-process.js';
import { describeWith } from '../support/needs.js';
import { findMariadb, findMysql, findPostgres } from '../support/programs.js';
import { createDatabase, runSql, startMariadb, startMysql, startPostgres } from '../support/servers.js';
import { until } from '../support/wait.js';

describeWith(PGBOUNCER, 'behind PgBouncer', () => {
  it("has its own settings in each statement, and leaves none to the shop's clients", async () => {
    const pooler = await startPooler(1);
    const database = await createDatabase(pooler.url);
    const shop = await startShop({ database });
    onTestFinished(async () => void (await shop.server.stop().then(pooler.stop)));
    await shop.win(await shop.createSale(), 'ada');
    const question = `select name from pg_settings where source = 'session' and name not in ('application_name', 'transaction_isolation') order by name`;
    const ours = ['enable_bitmapscan', 'enable_seqscan', 'idle_in_transaction_session_timeout', 'jit', 'lock_timeout'];
    expect(await runSql(database, question)).toEqual([]);
    await runSql(database, 'reset all');
    expect(await shop.server.engine.ledger.database.query(question, [])).toEqual(ours.map((name) => ({ name })));
  });
});

for (const [name, find, start] of [
  ['PostgreSQL', findPostgres, startPostgres],
  ['MariaDB', findMariadb, startMariadb],
  ['MySQL', findMysql, startMysql],
] as const) {
  describe.skipIf(!find())(`when ${name} fails over`, () => {
    it('refuses no write, and is not ready while there is no primary at all', async () => {
      const server = await start();
      const failover = new Failover(server, await createDatabase(server.url));
      const shop = await startShop({ database: await failover.prepare() });
      onTestFinished(async () => void (await shop.server.stop().then(server.stop)));
      const saleIds = await Promise.all(times(10, () => shop.createSale()));

      await failover.letNewConnectionsWrite();
      await failover.stopWrites();
      const writes = saleIds.flatMap((id) => [
        shop.buy(id, 'ada'),
        shop.admin('POST', `/sales/${id}/stock`, { delta: 1 }),
      ]);
      expect(tally(await Promise.all(writes))).toEqual({ 200: 10, 201: 10 });

      await failover.undo();
      await failover.stopWrites();
      await until(async () => (await shop.get('/readyz')).body.detail === 'The database is read-only.');
      await failover.letNewConnectionsWrite();
      await until(async () => (await shop.get('/readyz')).status === 200);
      const { saleId } = await shop.win(saleIds[0] as string, 'bo');
      expect(await shop.audit(saleId)).toEqual(SOUND);
    });
  });
}
