import { sql } from 'kysely';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { JoinLine, TendLine } from '../../src/domain/commands/lines.js';
import { LineTender } from '../../src/engine/line-tender.js';
import type { Ledger } from '../../src/ledger/ledger.js';
import { openDialect, openLedger } from '../../src/ledger/open.js';
import { hasRedis, onEachDatabase, onEachSqlServer, useRedis } from '../support/backends.js';
import { type Client, SOUND, times, verdict } from '../support/client.js';
import { drawByTheDocs } from '../support/draws.js';
import { useShop } from '../support/in-process.js';
import { startInstance } from '../support/instance.js';
import { until } from '../support/wait.js';

/** Enough for two steps. */
const TICKETS = 10_500;
/** On both sides of the border between the steps, and at both ends. */
const LEAVERS = [1, 10_000, 10_001, TICKETS];
const STAYERS = times(TICKETS, (i) => i + 1).filter((ticket) => !LEAVERS.includes(ticket));

async function crowdedDraw(shop: Client, ledger: Ledger): Promise<string> {
  const startsAt = new Date(Date.now() + 3_600_000).toISOString();
  const saleId = await shop.createSale({ stock: 3, allocation: 'draw', waitlist: true, startsAt });
  await ledger.openQueue().runAll(times(TICKETS, (i) => new JoinLine(saleId, { buyerId: `b${i + 1}`, quantity: 1 })));
  for (const ticket of LEAVERS) await shop.line('DELETE', saleId, `b${ticket}`);
  return saleId;
}

const moveStart = (shop: Client, saleId: string, startsAt = '2020-01-01T00:00:00Z') =>
  shop.admin('PATCH', `/sales/${saleId}`, { startsAt });

const hasDealt = async (shop: Client, saleId: string) =>
  (await shop.admin('GET', `/sales/${saleId}/line?status=waiting&limit=1`)).body.items.length > 0;

async function expectTheOrderOfTheSeed(shop: Client, saleId: string): Promise<void> {
  const seed = await until(async () => (await shop.get(`/v1/sales/${saleId}/draw?limit=1`)).body.seed);
  const line = await shop.all(`/sales/${saleId}/line`);
  expect(line.map(({ place, ticket, buyerId, status }) => `${place} ${ticket} ${buyerId} ${status}`)).toEqual(
    drawByTheDocs(seed, STAYERS).map(
      ({ ticket }, i) => `${i + 1} ${ticket} b${ticket} ${i < 3 ? 'served' : 'waiting'}`,
    ),
  );
  expect((await shop.line('POST', saleId, 'latecomer')).body.position).toBe(STAYERS.length - 2);
  expect(await shop.audit(saleId)).toEqual(SOUND);
}

onEachDatabase((newAddress) => {
  const shop = useShop(async () => {
    const address = await newAddress();
    return 'url' in address ? { database: address.url } : {};
  });

  it('lets nothing change a draw that is half dealt, and another worker finish it', async () => {
    const { engine } = shop().server;
    const { ledger } = engine;
    const saleId = await crowdedDraw(shop(), ledger);
    const { commits } = engine;
    const run = commits.run.bind(commits);
    const held = vi.spyOn(commits, 'run').mockImplementation(async (command) => {
      const isHeldBack = command instanceof TendLine && (await hasDealt(shop(), command.saleId));
      return run(isHeldBack ? new TendLine(command.saleId) : command);
    });
    await moveStart(shop(), saleId);
    await until(() => hasDealt(shop(), saleId));

    for (const ticket of [2, TICKETS - 1]) {
      expect(verdict(await shop().line('DELETE', saleId, `b${ticket}`))).toBe('409 draw_closed');
      expect((await shop().line('GET', saleId, `b${ticket}`)).body).toMatchObject({
        status: 'entered',
        position: null,
        ticket,
      });
    }
    const replies = [
      await shop().line('POST', saleId, 'late'),
      await shop().buy(saleId, 'quick', { key: 'k' }),
      await moveStart(shop(), saleId, '2999-01-01T00:00:00Z'),
    ];
    expect(replies.map(verdict)).toEqual(['409 draw_closed', '409 not_started', '400 invalid_request']);
    expect((await shop().get(`/v1/sales/${saleId}/draw`)).body).toMatchObject({ seed: null, items: [] });
    expect((await shop().admin('GET', `/sales/${saleId}/line?status=entered`)).body.items[0]).toMatchObject({
      place: null,
      ticket: 10_002,
    });
    // A draw takes its time, and the last entry may be old.
    await ledger.database.query('update doorbuster_journal set at = at - 3600000', []);
    expect(await shop().audit(saleId)).toEqual(SOUND);

    const other = new LineTender(engine, { run });
    await until(async () => {
      await other.pass();
      await other.stop();
      return (await ledger.read.sale(saleId))?.line.draw?.drawnAt;
    });
    await expectTheOrderOfTheSeed(shop(), saleId);
    held.mockRestore();
  });
});

describe.skipIf(!hasRedis)('a worker that is killed in the middle of a draw', () => {
  const redis = useRedis();
  onEachSqlServer((newDatabase) => {
    it('leaves the same result as one that is not', async () => {
      const url = await newDatabase();
      const shop = await startInstance(['--redis', redis().url, '--database', url]);
      const [ledger, dialect] = [await openLedger({ url }), await openDialect({ url })];
      onTestFinished(async () => void (await Promise.all([shop.daemon.stop(), ledger.close(), dialect.close()])));
      const saleId = await crowdedDraw(shop, ledger);

      // The last step cannot finish while one of its rows is locked.
      await dialect.db.transaction().execute(async (tx) => {
        const { first_place } = await tx
          .selectFrom('doorbuster_line')
          .select('first_place')
          .where('ticket', '=', TICKETS - 1)
          .executeTakeFirstOrThrow();
        const lock = sql`select 1 from doorbuster_line where sale_id = ${saleId} and first_place = ${first_place} for update`;
        await lock.execute(tx);
        await moveStart(shop, saleId);
        await until(async () => (await lock.execute(tx)) && hasDealt(shop, saleId));
        await shop.daemon.stop('SIGKILL');
      });
      expect((await ledger.read.sale(saleId))?.line.draw?.drawnAt).toBeNull();
      await shop.daemon.start();
      await expectTheOrderOfTheSeed(shop, saleId);
    });
  });
});
