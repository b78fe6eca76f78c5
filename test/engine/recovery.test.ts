import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { digestKey } from '../../src/domain/ids.js';
import type { Claim } from '../../src/domain/order.js';
import type { Sale } from '../../src/domain/sale.js';
import { shardFor } from '../../src/engine/parts.js';
import { RedisGate } from '../../src/gate/redis-gate.js';
import { keyOf } from '../../src/gate/redis-scripts.js';
import type { Ledger } from '../../src/ledger/ledger.js';
import { openLedger } from '../../src/ledger/open.js';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { CNY, SOUND, times } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { claimOf, granted } from '../support/fixtures.js';
import { holdSales, recordClaims } from '../support/ledger.js';
import { Rig } from '../support/rig.js';
import { until } from '../support/wait.js';

const pastTheGate = (ledger: Ledger, saleId: string, claims: Claim[]) =>
  recordClaims(ledger.openQueue(), saleId, claims);

describe.skipIf(!canScaleOut)('the engine, a step at a time', () => {
  const redis = useRedis();
  let gate: RedisGate;
  let ledger: Ledger;
  let url: string;
  let rig: Rig;

  beforeEach(async () => {
    await redis().call('FLUSHALL');
    gate = await RedisGate.open({ url: redis().url, namespace: 'test', onError() {} });
    url = await anyDatabase();
    ledger = await openLedger({ url });
    rig = new Rig(gate, ledger);
  });
  afterEach(async () => {
    await rig.stop();
    await Promise.all([gate.close(), ledger.close()]);
  });

  it('lets the gate of an idle sale go, and has it back for the next purchase', async () => {
    const sale = await rig.open(2);
    await rig.click(sale, 'ada');
    await rig.write(sale);
    const time = vi.spyOn(rig.clock, 'now');
    async function statusAfter(minutes: number) {
      time.mockReturnValue(Date.now() + minutes * 60_000);
      await rig.sweep.pass();
      return (await gate.state(shardFor(sale, ''))).status;
    }
    expect([await statusAfter(29), await statusAfter(31), await statusAfter(62), await statusAfter(63)]).toEqual([
      'open',
      'open',
      'empty',
      'empty',
    ]);
    const idle = rig.catalog.get(sale.id) as Sale;
    expect([await rig.click(idle, 'ada'), await statusAfter(64)]).toEqual([['limit_reached'], 'open']);
    expect([await statusAfter(95), (await rig.click(idle, 'bo'))[0]]).toEqual(['empty', 'queued']);
  });

  const shardOf = (sale: Sale) => shardFor(sale, 'a');
  const keyCount = () => redis().call('DBSIZE');

  it('answers 503 from a wiped gate, and a winner their order, then rebuilds it with limits and keys', async () => {
    const sale = await rig.open(2);
    const [, orderId] = await rig.click(sale, 'a', 'key');
    await rig.write(sale);
    await redis().call('FLUSHALL');
    expect(await Promise.all([rig.click(sale, 'b'), rig.click(sale, 'a', 'key')])).toEqual([
      ['unavailable'],
      ['repeated', orderId],
    ]);
    await until(async () => (await gate.state(shardOf(sale))).status === 'open');
    const answers = await Promise.all([
      rig.click(sale, 'a', 'key'),
      rig.click(sale, 'a'),
      rig.click(sale, 'b'),
      rig.click(sale, 'c'),
    ]);
    expect(answers.map(([kind]) => kind)).toEqual(['repeated', 'limit_reached', 'queued', 'sold_out']);
  });

  it('rebuilds a long journal page by page, in every shard', async () => {
    const sale = await rig.open(6000, { shards: 3 });
    for (let i = 0; i < 6; i++)
      await pastTheGate(
        ledger,
        sale.id,
        times(999, (j) => claimOf(`b${i}-${j}`, 1, 'key')),
      );
    await redis().call('FLUSHALL');
    await rig.level(sale);
    expect(await rig.click(sale, 'b5-998')).toEqual(['limit_reached']);
    expect(await rig.audit.run(sale.id)).toEqual(SOUND);
  });

  it("never tells a winner's retry that it is sold out, though the gate has not heard of the win", async () => {
    const sale = await rig.open(1);
    const claim = claimOf('winner', 1, 'key');
    await pastTheGate(ledger, sale.id, [claim]);
    expect((await rig.click(sale, 'other'))[0]).toBe('queued');
    expect(await rig.click(sale, 'winner', 'key')).toEqual(['repeated', claim.id]);
    expect(await rig.click(sale, 'loser', 'key')).toEqual(['sold_out']);
    await rig.write(sale);
    expect(await rig.statuses(sale)).toEqual(['winner held', 'other sold_out']);
  });

  it('gives a key one order when a wipe lets it be admitted twice', async () => {
    const sale = await rig.open(5, { limitPerBuyer: 5 });
    const [, firstId] = await rig.click(sale, 'a', 'key');
    const { claims } = await gate.take(shardOf(sale));
    await redis().call('FLUSHALL');
    await rig.level(sale);
    const [, secondId = ''] = await rig.click(sale, 'a', 'key');
    await pastTheGate(ledger, sale.id, claims);
    await rig.write(sale);
    expect(secondId).not.toBe(firstId);
    expect(await rig.ownOrders.get(sale, 'a', secondId, 0)).toMatchObject({ id: firstId, status: 'held' });
    expect(await rig.click(sale, 'a', 'key')).toEqual(['repeated', firstId]);
    expect(await gate.unitsOf(shardOf(sale), ['a'])).toEqual([1]);
  });

  it.each(['before', 'after'])('finishes the batch of a writer that died %s its commit', async (when) => {
    const sale = await rig.open(2);
    await Promise.all([rig.click(sale, 'a'), rig.click(sale, 'b')]);
    const { claims } = await gate.take(shardOf(sale));
    if (when === 'after') await pastTheGate(ledger, sale.id, claims);
    await until(async () => {
      await rig.sweep.pass();
      return !(await gate.state(shardOf(sale))).queued;
    });
    expect(await rig.statuses(sale)).toEqual(['a held', 'b held']);
    expect(await rig.audit.run(sale.id)).toEqual(SOUND);
  });

  it('fails a claim that was admitted at another price, and frees its unit and key', async () => {
    const sale = await rig.open(1);
    await rig.click(sale, 'a', 'key');
    await granted(rig.sales.edit(sale.id, { price: CNY(99_900) }));
    await rig.write(sale);
    await rig.click(sale, 'a', 'key');
    await rig.write(sale);
    expect(await rig.statuses(sale)).toEqual(['a price_changed', 'a held']);
  });

  it('fails only the offender when the database cannot hold one claim', async () => {
    const sale = await rig.open(3);
    await Promise.all(['a', 'x'.repeat(300), 'b'].map((buyerId) => rig.click(sale, buyerId)));
    await rig.write(sale);
    expect(await rig.statuses(sale)).toEqual(['a held', 'b held']);
    expect(await gate.state(shardOf(sale))).toMatchObject({ free: 1, pendingClaims: 0, queued: false });
  });

  it.each([
    ['b', 'c'],
    ['b', 'x'.repeat(300), 'c'],
  ])('records and settles what was admitted while it waited for the sale, %#', async (...late) => {
    const sale = await rig.open(4);
    const release = await holdSales(url, sale.id);
    rig.writer.start();
    await rig.click(sale, 'a');
    await nextTurn();
    await Promise.all(late.map((buyerId) => rig.click(sale, buyerId)));
    await release();
    await until(async () => !(await gate.state(shardOf(sale))).queued);
    expect(await rig.statuses(sale)).toEqual(['a held', 'b held', 'c held']);
    expect(await gate.state(shardOf(sale))).toMatchObject({ status: 'open', free: 1, pendingClaims: 0, buyers: 3 });
    if (late.length === 2) expect(await ledger.read.commitsAfter(sale.id, 1)).toHaveLength(1);
  });

  it('sells a sharded sale to its last unit and no further', async () => {
    const sale = await rig.open(10, { shards: 4 });
    await Promise.all(times(60, (i) => rig.click(sale, `b${i}`)));
    await rig.write(sale);
    expect((await rig.statuses(sale)).filter((text) => text.endsWith('held'))).toHaveLength(10);
    expect(await rig.click(sale, 'late')).toEqual(['sold_out']);
    expect(await rig.audit.run(sale.id)).toEqual(SOUND);
  });

  it('finds an order that is recorded between the look in the gate and the look in the ledger', async () => {
    const sale = await rig.open(1);
    const [, orderId = ''] = await rig.click(sale, 'a');
    const pendingOf = gate.pendingOf.bind(gate);
    gate.pendingOf = (shard, buyerId) => rig.write(sale).then(() => pendingOf(shard, buyerId));
    expect((await granted(rig.ownOrders.get(sale, 'a', orderId, 0))).status).toBe('held');
  });

  it('sweeps hundreds of sales a bounded number at a time, and records claims that no message told of', async () => {
    const sales = await Promise.all(times(250, () => rig.open(1)));
    await Promise.all(sales.map((sale) => rig.click(sale, 'a')));
    const held = () => rig.catalog.all().filter(({ counts }) => counts.held === 1).length;
    for (const expected of [100, 200, 250]) {
      await rig.sweep.pass();
      await until(() => held() === expected);
    }
  });

  it('resets a damaged shard', async () => {
    const sale = await rig.open(1);
    await rig.click(sale, 'a');
    await redis().call('DEL', keyOf('test', shardOf(sale), 'queue'));
    await rig.sweep.pass();
    await until(async () => (await rig.click(sale, 'b'))[0] === 'queued');
    await rig.write(sale);
    expect(await rig.statuses(sale)).toEqual(['b held']);
  });

  it.each([0, 1, 2])('follows a restored database that has since taken %i other orders', async (others) => {
    const [file, backup] = ['live.db', 'backup.db'].map((name) => join(tempFolder(), name)) as [string, string];
    const before = new Rig(gate, await openLedger({ file }));
    const sale = await before.open(3);
    await before.ledger.close();
    copyFileSync(file, backup);
    const lost = new Rig(gate, await openLedger({ file }));
    await lost.click(sale, 'a');
    await lost.write(sale);

    const restored = new Rig(gate, await openLedger({ file: backup }));
    for (let i = 0; i < others; i++) await pastTheGate(restored.ledger, sale.id, [claimOf(`other${i}`)]);
    await restored.level(sale);
    expect(await gate.state(shardOf(sale))).toMatchObject({ status: 'open', free: 3 - others, buyers: others });
    expect((await restored.click(sale, 'a'))[0]).toBe('queued');
    await Promise.all([lost.ledger.close(), restored.ledger.close()]);
  });

  it('keeps apart two databases on one Redis that have a sale of the same id', async () => {
    const other = new Rig(gate, await openLedger({ file: join(tempFolder(), 'other.db') }));
    const [ours, theirs] = [await rig.open(1, { id: 'same' }), await other.open(1, { id: 'same' })];
    expect([(await rig.click(ours, 'a'))[0], (await other.click(theirs, 'a'))[0]]).toEqual(['queued', 'queued']);
    await other.ledger.close();
  });

  it('loads a sale half an hour before its start, and no sooner', async () => {
    const sale = await rig.open(1, { startsAt: Date.now() + 40 * 60_000 });
    await rig.sweep.pass();
    expect([await rig.click(sale, 'a', 'key'), await keyCount()]).toEqual([['not_started'], 0]);
    rig.clock.now = () => Date.now() + 11 * 60_000;
    await rig.sweep.pass();
    await until(async () => (await gate.state(shardOf(sale))).status === 'open');
  });

  it('does not open a loaded sale at its old start after it was put off', async () => {
    const sale = await rig.open(1);
    await granted(rig.sales.edit(sale.id, { startsAt: Date.now() + 86_400_000 }));
    expect(await rig.click(sale, 'a')).toEqual(['not_started']);
  });

  it('drains an ended sale, deletes its keys, and still answers its winners', async () => {
    const open = await rig.open(2);
    const [, orderId] = await rig.click(open, 'a', 'key');
    const sale = await granted(rig.sales.edit(open.id, { endsAt: 1 }));
    await until(async () => {
      await rig.sweep.pass();
      return (await keyCount()) === 0;
    });
    expect([await rig.click(sale, 'a', 'key'), await rig.click(sale, 'b', 'key')]).toEqual([
      ['repeated', orderId],
      ['ended'],
    ]);
    await granted(rig.orders.cancel(String(orderId)));
    expect(await keyCount()).toBe(0);
  });

  it('finds the outcome for a waiter whose notice was lost', async () => {
    const sale = await rig.open(1);
    const answer = rig.buying.buy(sale, { buyerId: 'a', quantity: 1, idempotencyKey: 'key', waitMs: 30_000 });
    await until(() => rig.waiters.size === 1);
    await new Rig(gate, ledger).write(sale);
    await until(() => rig.waiters.pass().then(() => rig.waiters.size === 0));
    expect(await answer).toMatchObject({ kind: 'placed', order: { status: 'held' } });
    expect((await ledger.read.orders.byKey([{ buyerId: 'a', key: digestKey('key') }])).size).toBe(1);
  });

  it('has the audit find a gate that differs from the journal, and mend it', async () => {
    const sale = await rig.open(2);
    await redis().call('HSET', keyOf('test', shardOf(sale), 'units'), 'a', '1');
    expect(await rig.audit.run(sale.id)).toMatchObject({
      ok: false,
      problems: [expect.stringContaining('gate differed')],
    });
    expect(await rig.audit.run(sale.id)).toEqual(SOUND);
  });
});
