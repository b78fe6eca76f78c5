import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Delta, emptyDelta } from '../../src/domain/delta.js';
import { newId } from '../../src/domain/ids.js';
import type { Claim } from '../../src/domain/order.js';
import { addCount } from '../../src/domain/page.js';
import { START } from '../../src/domain/sale.js';
import type { Admission, Batch, Gate } from '../../src/gate/gate.js';
import { MemoryGate } from '../../src/gate/memory-gate.js';
import { RedisGate } from '../../src/gate/redis-gate.js';
import { keyOf } from '../../src/gate/redis-scripts.js';
import { hasRedis, useRedis } from '../support/backends.js';
import { claimOf } from '../support/fixtures.js';
import { gateContract, headAt, RULES, T0 } from './contract.js';

const clock = { now: T0 };

describe('the memory gate', () => gateContract(() => new MemoryGate(() => clock.now), clock));

const BUYERS = ['ada', 'ada b', '张伟', 'eve'];
const PRICES = [9900, 0, 999_999_999_999];
const attempt = fc.tuple(
  fc.constantFrom(...BUYERS),
  fc.integer({ min: 1, max: 3 }),
  fc.constantFrom(undefined, 'k1', 'k2'),
);
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      admit: fc.array(attempt, { minLength: 1, maxLength: 6 }),
      twice: fc.boolean(),
      takes: fc.boolean(),
      shown: fc.constantFrom('the price', 'the price', 'no price', 'an old price'),
    }),
  },
  { weight: 2, arbitrary: fc.record({ write: fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }) }) },
  { weight: 2, arbitrary: fc.constant({ write: [true, true, true, true] }) },
  { weight: 2, arbitrary: fc.record({ waitMs: fc.integer({ min: 1, max: 1300 }) }) },
  fc.record({ foreign: attempt }),
  fc.record({ release: fc.nat() }),
  fc.record({ restock: fc.integer({ min: -2, max: 6 }) }),
  fc.record({
    rules: fc.record({
      paused: fc.constantFrom(false, false, false, true),
      limitPerBuyer: fc.integer({ min: 1, max: 6 }),
      unitAmount: fc.constantFrom(...PRICES),
    }),
  }),
);

describe.skipIf(!hasRedis)('the Redis gate', () => {
  const redis = useRedis();
  let gate: RedisGate;
  beforeAll(async () => {
    gate = await RedisGate.open({ url: redis().url, namespace: 'test', onError() {}, clock: () => clock.now });
  });
  afterAll(() => gate.close());

  gateContract(() => gate, clock);

  it('gives the same answers as the memory gate to any run of calls', async () => {
    const afterNewRules: Admission[] = [];
    const property = fc.asyncProperty(
      fc.array(step, { maxLength: 40, size: 'max' }),
      fc.nat(4),
      async (steps, rate) => {
        const memory = new MemoryGate(() => clock.now);
        const shard = { uid: newId(Date.now()), index: 0 };
        const live: Claim[] = [];
        let [seq, free] = [0, 6];
        let newPrice: number | undefined;
        clock.now = T0 - 500;

        async function onBoth(call: (one: Gate) => Promise<unknown>): Promise<void> {
          expect(await call(gate)).toEqual(await call(memory));
        }
        const inHand = new Map<Gate, Batch[]>([
          [gate, []],
          [memory, []],
        ]);
        /** Receipts differ between the gates, so each keeps its own. */
        function keep(one: Gate, batch: Batch | undefined): Claim[] | undefined {
          if (batch) inHand.get(one)?.push(batch);
          return batch?.claims;
        }
        async function apply(changes: Partial<Delta>): Promise<void> {
          for (const claim of changes.placed ?? []) free -= live.push(claim) && claim.quantity;
          const delta = { ...emptyDelta(seq === 0 ? START : headAt(seq), free), head: headAt(++seq), ...changes };
          await onBoth((one) => one.apply(shard, delta, true));
        }

        await apply({ rules: { ...RULES, limitPerBuyer: 3, endsAt: T0 + 5000 } });
        for (const next of steps) {
          if ('admit' in next) {
            const shown = { 'the price': newPrice ?? RULES.unitAmount, 'no price': undefined, 'an old price': 1 };
            const attempts = next.admit.map((fields) => ({ ...claimOf(...fields), unitAmount: shown[next.shown] }));
            for (let i = next.twice ? 2 : 1; i > 0; i--) {
              await onBoth(async (one) => {
                const reply = await one.admit(shard, attempts, rate, next.takes);
                if (one === gate && newPrice !== undefined) afterNewRules.push(...(reply?.admissions ?? []));
                return { ...reply, taken: keep(one, reply?.taken) };
              });
            }
          } else if ('write' in next) {
            await onBoth(async (one) => keep(one, await one.take(shard)));
            await apply({
              placed: inHand
                .get(memory)
                ?.flatMap(({ claims }) => claims)
                .filter((_, i) => next.write[i % 4]),
            });
            await onBoth((one) =>
              Promise.all((inHand.get(one) ?? []).splice(0).map((batch) => one.settle(shard, batch, seq, () => '[]'))),
            );
          } else if ('foreign' in next) {
            await apply({ placed: [claimOf(...next.foreign)] });
          } else if ('release' in next) {
            const moved = new Map<string, number>();
            for (const { buyerId, quantity } of live.splice(next.release % (live.length || 1), 1)) {
              addCount(moved, buyerId, -quantity);
              free += quantity;
            }
            await apply({ moved });
          } else if ('restock' in next) {
            free += next.restock;
            await apply({});
          } else if ('rules' in next) {
            // Units to sell under the new rules.
            free += 4;
            newPrice = next.rules.unitAmount;
            await apply({ rules: { ...RULES, ...next.rules } });
          } else {
            clock.now += next.waitMs;
          }
          await onBoth((one) =>
            Promise.all([
              one.state(shard),
              one.unitsOf(shard, BUYERS),
              one.pendingOf(shard, BUYERS),
              ...BUYERS.map((buyerId) => one.pendingOf(shard, [buyerId])),
            ]),
          );
        }
      },
    );
    await fc.assert(property, { numRuns: 200, seed: 20_270_101 });
    // The runs must go on selling under new rules, and meet each kind of refusal there.
    const countOf = (wanted: string) => afterNewRules.filter(({ verdict }) => verdict === wanted).length;
    expect(countOf('admitted')).toBeGreaterThan(200);
    for (const verdict of ['price_changed', 'limit_reached', 'sold_out', 'paused', 'placed']) {
      expect(countOf(verdict), verdict).toBeGreaterThan(20);
    }
  });

  async function shardWithClaim() {
    clock.now = T0;
    const shard = { uid: newId(Date.now()), index: 0 };
    await gate.apply(shard, { ...emptyDelta(START, 5), head: headAt(1), rules: RULES }, true);
    const claim = claimOf('a');
    await gate.admit(shard, [claim], 0);
    return { shard, claim };
  }

  it('calls a shard damaged when a script failed half way', async () => {
    const { shard, claim } = await shardWithClaim();
    await redis().call('SET', keyOf('test', shard, 'keys'), 'not a hash');
    const delta = { ...emptyDelta(headAt(1), 3), head: headAt(2), placed: [claim, claimOf('b', 1, 'key')] };
    await expect(gate.apply(shard, delta, true)).rejects.toThrow('WRONGTYPE');
    expect((await gate.state(shard)).status).toBe('damaged');
    expect(await gate.admit(shard, [claimOf('c')], 0)).toBeNull();
  });

  it.each([
    ['deleted', 'DEL', []],
    ['trimmed', 'XTRIM', ['MAXLEN', '0']],
  ])('calls a shard damaged when its queue was %s under pending claims', async (_how, command, args) => {
    const { shard } = await shardWithClaim();
    await redis().call(command, keyOf('test', shard, 'queue'), ...args);
    expect((await gate.state(shard)).status).toBe('damaged');
  });

  it('admits nothing when Redis is out of memory, but still drains', async () => {
    const { shard, claim } = await shardWithClaim();
    await redis().call('CONFIG', 'SET', 'maxmemory', '1');
    try {
      await expect(gate.admit(shard, [claimOf('b')], 0)).rejects.toThrow('OOM');
      const batch = await gate.take(shard);
      await gate.apply(shard, { ...emptyDelta(headAt(1), 4), head: headAt(2), placed: [claim] }, false);
      expect(await gate.settle(shard, batch, 2, () => '[]')).toBe(true);
      expect(await gate.state(shard)).toMatchObject({ status: 'open', free: 4, queued: false });
    } finally {
      await redis().call('CONFIG', 'SET', 'maxmemory', '0');
    }
  });

  it("bounds one buyer's waiting lots, and nobody else's, until some are settled", async () => {
    const { shard } = await shardWithClaim();
    const rules = { ...RULES, limitPerBuyer: 1000 };
    await gate.apply(shard, { ...emptyDelta(headAt(1), 1000), head: headAt(2), rules }, true);
    const verdict = async (buyerId: string) => (await gate.admit(shard, [claimOf(buyerId)], 0))?.admissions[0]?.verdict;
    for (let lots = 1; lots < 100; lots++) expect(await verdict('a')).toBe('admitted');
    expect([await verdict('a'), await verdict('b')]).toEqual(['unavailable', 'admitted']);
    await gate.settle(shard, await gate.take(shard), 2);
    expect(await verdict('a')).toBe('admitted');
  });

  it('goes on after its scripts were flushed', async () => {
    const { shard } = await shardWithClaim();
    await redis().call('SCRIPT', 'FLUSH');
    expect((await gate.admit(shard, [claimOf('b')], 0))?.admissions[0]?.verdict).toBe('admitted');
  });
});
