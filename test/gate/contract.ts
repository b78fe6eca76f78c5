import { beforeEach, expect, it } from 'vitest';
import type { Rules } from '../../src/domain/decision.js';
import { type Delta, emptyDelta } from '../../src/domain/delta.js';
import { newId } from '../../src/domain/ids.js';
import type { Attempt } from '../../src/domain/order.js';
import { START } from '../../src/domain/sale.js';
import { type Batch, type Gate, type ShardRef, TAKE_CLAIMS } from '../../src/gate/gate.js';
import { times } from '../support/client.js';
import { AWKWARD_BUYERS, claimOf } from '../support/fixtures.js';
import { until } from '../support/wait.js';

export const T0 = 1_800_000_000_000;
export const RULES: Rules = { startsAt: T0, endsAt: null, paused: false, limitPerBuyer: 1, unitAmount: 9900 };
export const headAt = (seq: number) => ({ seq, tag: `tag${seq}` });

/** What every gate must do. A back end supplies the gate, whose clock reads `clock.now`. */
export function gateContract(currentGate: () => Gate, clock: { now: number }): void {
  let gate: Gate;
  let shard: ShardRef;
  let seq: number;

  beforeEach(() => {
    gate = currentGate();
    shard = { uid: newId(Date.now()), index: 0 };
    seq = 0;
    clock.now = T0;
  });

  function apply(free: number, changes: Partial<Delta> = {}, open = true) {
    const after = seq === 0 ? START : headAt(seq);
    return gate.apply(shard, { ...emptyDelta(after, free), head: headAt(++seq), ...changes }, open);
  }
  const open = (free: number, rules: Partial<Rules> = {}) => apply(free, { rules: { ...RULES, ...rules } });
  const verdicts = async (claims: Attempt[], rate = 0) =>
    (await gate.admit(shard, claims, rate))?.admissions.map(({ verdict }) => verdict);
  const settle = (batch: Batch, at = seq) => gate.settle(shard, batch, at, () => '[]');

  it('spaces calls to a provider evenly, and lets nobody pass a queue', async () => {
    const ask = (maxWaitMs: number | null, queueMs = 500) =>
      gate.pace(shard.uid, { intervalMs: 100, maxWaitMs, queueMs });
    expect([await ask(150), await ask(150), await ask(150), await ask(null)]).toEqual([0, 100, null, 200]);
    clock.now += 400;
    expect([await ask(150), await ask(null, 0)]).toEqual([null, 0]);
    clock.now += 60_000;
    expect([await ask(150), await ask(150)]).toEqual([0, 100]);
  });

  it('decides nothing until it has been opened', async () => {
    expect(await verdicts([claimOf('a')])).toBeUndefined();
    expect((await gate.state(shard)).status).toBe('empty');
    expect((await apply(5, { rules: RULES }, false)).status).toBe('loading');
    expect(await verdicts([claimOf('a')])).toBeUndefined();
    expect((await gate.apply(shard, emptyDelta(headAt(1), 5), true)).status).toBe('open');
    expect(await verdicts([claimOf('a')])).toEqual(['admitted']);
  });

  it('admits in order until the units are gone', async () => {
    await open(4, { limitPerBuyer: 3 });
    const claims = [claimOf('a', 3), claimOf('a'), claimOf('b', 2), claimOf('c'), claimOf('d')];
    expect(await verdicts(claims)).toEqual(['admitted', 'limit_reached', 'not_enough_stock', 'admitted', 'sold_out']);
  });

  it('admits at the price that the buyer saw, and at no other', async () => {
    await open(9);
    const won = claimOf('a', 1, 'key');
    await verdicts([won]);
    await open(9, { unitAmount: 100 });
    const attempts = [
      { ...won, id: newId(0) },
      claimOf('b'),
      { ...claimOf('c'), unitAmount: 100 },
      { ...claimOf('d'), unitAmount: undefined },
    ];
    expect(await verdicts(attempts)).toEqual(['queued', 'price_changed', 'admitted', 'admitted']);
  });

  it('holds the units and queues the claim in one step', async () => {
    await open(2, { unitAmount: 999_999_999_999 });
    const claim = { ...claimOf('a', 1, 'key'), unitAmount: 999_999_999_999 };
    expect(await gate.admit(shard, [claim], 0)).toEqual({
      head: headAt(1),
      free: 2,
      admissions: [{ verdict: 'admitted', claim }],
      taken: { claims: [], receipts: [] },
    });
    expect(await gate.state(shard)).toMatchObject({ pendingClaims: 1, queued: true, buyers: 1 });
    expect(await gate.pendingOf(shard, ['a', 'b'])).toEqual([claim]);
    expect((await gate.take(shard)).claims).toEqual([claim]);
  });

  it('hands the caller what no writer has had, oldest first, if it admits anything', async () => {
    await open(9);
    const [a, b, c] = [claimOf('a'), claimOf('b', 1, 'key'), claimOf('c')];
    const takes = async (...claims: Attempt[]) => (await gate.admit(shard, claims, 0, true))?.taken as Batch;
    const first = await takes(a, claimOf('a'));
    await verdicts([b]);
    expect((await takes(claimOf('a'))).claims).toEqual([]);
    const second = await takes(c);
    expect([first.claims, second.claims]).toEqual([[a], [b, c]]);
    for (const batch of [first, second]) await settle(batch);
    expect(await gate.state(shard)).toMatchObject({ status: 'open', pendingClaims: 0, queued: false, buyers: 0 });
  });

  it('opens and ends at the very millisecond, and heeds a pause', async () => {
    await open(9, { startsAt: T0 + 1, endsAt: T0 + 3 });
    const seen = [];
    for (const step of [0, 1, 2, 3]) {
      clock.now = T0 + step;
      seen.push(...((await verdicts([claimOf(`b${step}`)])) ?? []));
    }
    expect(seen).toEqual(['not_started', 'admitted', 'admitted', 'ended']);
    await open(9, { paused: true });
    expect(await verdicts([claimOf('z')])).toEqual(['paused']);
  });

  it('takes nothing more when the same call runs twice', async () => {
    await open(9, { limitPerBuyer: 5 });
    const claims = [claimOf('a'), claimOf('b', 1, 'key')];
    await verdicts(claims);
    expect(await verdicts(claims)).toEqual(['queued', 'queued']);
    expect(await gate.unitsOf(shard, ['a', 'b'])).toEqual([1, 1]);
    expect((await gate.take(shard)).claims).toEqual(claims);
  });

  it('knows a key while it is queued and once it is placed, also after the end', async () => {
    await open(1, { endsAt: T0 + 1 });
    const first = claimOf('a', 1, 'key');
    const reply = await gate.admit(shard, [first, claimOf('a', 2, 'key'), claimOf('b', 1, 'key')], 0);
    expect(reply?.admissions.slice(1)).toEqual([{ verdict: 'queued', claim: first }, { verdict: 'sold_out' }]);
    await apply(0, { placed: [first] });
    await settle(await gate.take(shard));
    clock.now++;
    expect(await verdicts([claimOf('a', 1, 'key'), claimOf('a', 1, 'other')])).toEqual(['placed', 'ended']);
  });

  it('counts an order once, whether or not its claim came through this shard', async () => {
    await open(3);
    const claim = claimOf('a');
    await verdicts([claim]);
    expect(await apply(1, { placed: [claim, claimOf('b')] })).toMatchObject({ free: 1, pendingClaims: 0, buyers: 2 });
    expect(await gate.unitsOf(shard, ['a', 'b', 'c'])).toEqual([1, 1, 0]);
    expect(await verdicts([claimOf('b'), claimOf('c'), claimOf('d')])).toEqual([
      'limit_reached',
      'admitted',
      'sold_out',
    ]);
  });

  it('lets a buyer buy again once their units have come back', async () => {
    await open(1);
    await apply(0, { placed: [claimOf('a')] });
    expect((await apply(1, { moved: new Map([['a', -1]]) })).buyers).toBe(0);
    expect(await verdicts([claimOf('a')])).toEqual(['admitted']);
  });

  it('applies only what follows its own head', async () => {
    const before = await open(5);
    for (const after of [START, headAt(2), { seq: 1, tag: 'another' }]) {
      const delta = { ...emptyDelta(after, 0), head: headAt(9), placed: [claimOf('a')] };
      expect(await gate.apply(shard, delta, true)).toEqual(before);
    }
  });

  it('settles only once it has applied the deciding commit', async () => {
    await open(1);
    await verdicts([claimOf('a')]);
    const batch = await gate.take(shard);
    expect(await settle(batch, 2)).toBe(false);
    expect(await verdicts([claimOf('b')])).toEqual(['sold_out']);
  });

  it('gives back the units and the key of a claim that the ledger refused, once', async () => {
    await open(1);
    await verdicts([claimOf('a', 1, 'key')]);
    const batch = await gate.take(shard);
    expect([await settle(batch), await settle(batch)]).toEqual([true, true]);
    expect(await gate.state(shard)).toMatchObject({ status: 'open', pendingClaims: 0, queued: false, buyers: 0 });
    expect(await verdicts([claimOf('a', 1, 'key'), claimOf('b')])).toEqual(['admitted', 'sold_out']);
  });

  it('hands a batch out again when its writer goes quiet', async () => {
    await open(1);
    const claim = claimOf('a');
    await verdicts([claim]);
    await gate.take(shard);
    expect(await until(async () => (await gate.take(shard)).claims[0])).toEqual(claim);
  });

  it('hands out a long queue in order, a bounded batch at a time', async () => {
    await open(10_000);
    const claims = times(1500, (i) => claimOf(`b${i}`));
    for (let i = 0; i < claims.length; i += 250) await verdicts(claims.slice(i, i + 250));
    const first = await gate.take(shard);
    await settle(first);
    expect(first.claims.length).toBeLessThan(TAKE_CLAIMS + 250);
    expect([...first.claims, ...(await gate.take(shard)).claims]).toEqual(claims);
  });

  it('applies a delta with more values than Lua can unpack', async () => {
    await open(10_000);
    const placed = times(9000, (i) => claimOf(`b${i}`, 1, 'key'));
    expect(await apply(1000, { placed })).toMatchObject({ status: 'open', buyers: 9000 });
    expect(await verdicts([claimOf('b8999', 1, 'key')])).toEqual(['placed']);
  });

  it('holds each buyer to the rate, across the turn of a second too, while there are units', async () => {
    await open(9);
    const allowed = async (ms: number, buyerId = 'a') => {
      clock.now = T0 + ms;
      return (
        await verdicts(
          times(9, () => claimOf(buyerId)),
          5,
        )
      )?.filter((v) => v !== 'rate_limited').length;
    };
    expect([await allowed(990), await allowed(1010), await allowed(1010, 'b')]).toEqual([5, 0, 5]);
    expect([await allowed(1390), await allowed(9000)]).toEqual([2, 5]);
    await apply(0);
    expect(await allowed(9000, 'c')).toBe(9);
  });

  it('holds each name to a rate of writes, with no shard', async () => {
    const [a, b] = [`${shard.uid} 张 伟`, `${shard.uid} b`];
    expect(await gate.ration([a, b, a, a], 2)).toEqual([true, true, true, false]);
    clock.now += 500;
    expect(await gate.ration([a, a, b], 2)).toEqual([true, false, true]);
  });

  it('remembers that an order is being paid for as long as it was asked to', async () => {
    await gate.markPaying(['a', 'b'], 30_000);
    clock.now += 20_000;
    await gate.markPaying(['b'], 30_000);
    expect((await gate.paying()).sort()).toEqual(['a', 'b']);
    clock.now += 10_000;
    expect(await gate.paying()).toEqual(['b']);
  });

  it('keeps apart buyers whose ids look alike', async () => {
    await open(100);
    const claims = AWKWARD_BUYERS.map((buyerId) => claimOf(buyerId, 1, 'key'));
    expect(await verdicts(claims)).toEqual(claims.map(() => 'admitted'));
    expect((await gate.take(shard)).claims).toEqual(claims);
    for (const claim of claims) expect(await gate.pendingOf(shard, [claim.buyerId])).toEqual([claim]);
  });

  it('drops a shard only at the expected head, and not with a queue when asked to spare that', async () => {
    await open(1);
    await verdicts([claimOf('a')]);
    expect([await gate.drop(shard, headAt(2), false), await gate.drop(shard, headAt(1), true)]).toEqual([false, false]);
    expect(await gate.drop(shard, headAt(1), false)).toBe(true);
    expect(await gate.state(shard)).toMatchObject({ status: 'empty', head: START, pendingClaims: 0, buyers: 0 });
  });

  it('tells its listener of queued claims', async () => {
    const woken: ShardRef[] = [];
    gate.listen({ queued: (ref) => woken.push(ref), settled() {} });
    await open(1);
    await verdicts([claimOf('a')]);
    expect(await until(() => woken.find(({ uid }) => uid === shard.uid))).toEqual(shard);
  });
}
