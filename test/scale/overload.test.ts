import { describe, expect, it, onTestFinished } from 'vitest';
import { Change } from '../../src/ledger/change.js';
import { openDialect } from '../../src/ledger/open.js';
import { onEachSqlServer } from '../support/backends.js';
import { SOUND, times, verdict } from '../support/client.js';
import { startShop } from '../support/in-process.js';
import { until } from '../support/wait.js';

describe('a process that freezes while it holds a sale', () =>
  onEachSqlServer((newDatabase) => {
    it('stops no other sale and no health check, turns away what piles up, and is cut off', async () => {
      const database = await newDatabase();
      const shop = await startShop({ database });
      const frozen = await openDialect({ url: database });
      const [stuck, other] = [await shop.createSale(), await shop.createSale()];
      const order = await shop.win(stuck, 'ada');
      let thaw = () => {};
      const holding = await new Promise<{ done: Promise<unknown> }>((locked) => {
        const done = frozen.db
          .transaction()
          .execute(async (tx) => {
            await Change.lock(frozen, tx, stuck);
            locked({ done });
            await new Promise<void>((resolve) => {
              thaw = resolve;
            });
          })
          .catch((error) => error);
      });
      onTestFinished(async () => void (await Promise.all([shop.server.stop(), frozen.close()])));

      const pile = times(2100, () =>
        shop.server.engine.ledger.setDetails(order, null, 'buyer').then(
          () => 'done',
          (error) => error.message,
        ),
      );
      expect(await pile[2099]).toContain('Too much is waiting');
      const [refused, queued] = await Promise.all([
        shop.cancel(order),
        shop.buy(stuck, 'bo', { prefer: 'respond-async' }),
      ]);
      expect([verdict(refused), refused.headers['retry-after'], verdict(queued)]).toEqual([
        '503 unavailable',
        '1',
        '202',
      ]);
      expect([verdict(await shop.buy(other, 'bo')), verdict(await shop.get('/readyz'))]).toEqual(['201', '200']);

      await until(async () => (await shop.order(queued.body.id)).status === 'held', 60_000);
      await Promise.all(pile);
      thaw();
      expect([await holding.done, await shop.audit(stuck)]).toEqual([expect.any(Error), SOUND]);
    });
  }));
