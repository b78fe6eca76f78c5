import { describe, expect, it, onTestFinished } from 'vitest';
import { judge, summarize } from '../../src/lab/result.js';
import { pickWeighted, returnWeights, SplitStock, split } from '../../src/lab/split-stock.js';
import { listQueue } from '../../src/lab/strategies/list-queue.js';
import { shardedLocks } from '../../src/lab/strategies/sharded-locks.js';
import { Workbench } from '../../src/lab/workbench.js';
import { anyDatabase, canScaleOut, useRedis } from '../support/backends.js';
import { until } from '../support/wait.js';

describe('judging a sale', () => {
  const work = { stock: 10, buyers: 20, concurrency: 1 };
  const timings = [
    { startedAt: 1000, lastCommitAt: 1500, latenciesMs: Float64Array.of(100, 9) },
    { startedAt: 1100, lastCommitAt: 3000, latenciesMs: Float64Array.of(2, 30) },
  ];

  it('times from the first click to the last commit of either process', () => {
    expect(judge('a', work, { orders: 10, buyers: 10 }, timings)).toMatchObject({
      ordersPerSecond: 5,
      p50Ms: 9,
      p99Ms: 100,
    });
  });

  it('reports the median speed of several sales, and hides no fault', () => {
    const sales = [30, 4, 10].map((orders) => judge('a', work, { orders, buyers: orders }, timings));
    expect(summarize(sales)).toMatchObject({ ordersPerSecond: 5, oversold: 20, overLimit: 0, unsold: 6 });
  });

  it.each([
    [20, { orders: 13, buyers: 11 }, { oversold: 3, overLimit: 2, unsold: 0 }],
    [20, { orders: 6, buyers: 6 }, { oversold: 0, overLimit: 0, unsold: 4 }],
    [7, { orders: 6, buyers: 6 }, { oversold: 0, overLimit: 0, unsold: 1 }],
  ])('finds the faults of %i buyers and %j', (buyers, tally, faults) => {
    expect(judge('a', { ...work, buyers }, tally, timings)).toMatchObject(faults);
  });
});

it('splits stock with the remainder last, takes from the fuller and returns to the emptier', () => {
  const picks = (weights: number[]) => [0, 1, 2, 3, 4, 5, 6, 7].map((i) => pickWeighted(weights, i / 8)).join('');
  expect(split(11, 3)).toEqual([3, 3, 5]);
  expect(picks([0, 1, 3])).toBe('11222222');
  expect(picks(returnWeights([0, 1, 3]))).toBe('00001112');
  expect(pickWeighted([0, 0])).toBe(-1);
});

describe.skipIf(!canScaleOut)('on real servers', () => {
  const redis = useRedis();
  async function openBench(): Promise<Workbench> {
    await redis().call('FLUSHALL');
    const bench = new Workbench({ name: 'parts', database: await anyDatabase(), redis: redis().url }, 'test', 0);
    onTestFinished(() => bench.close());
    await bench.shop.createTables(true);
    return bench;
  }

  it('rebuilds lost parts from the stock log', async () => {
    const stock = new SplitStock(await openBench(), 3);
    await stock.fill(1, 11);
    await Promise.all([stock.take(1), stock.take(1), stock.take(1), stock.giveBack(1)]);
    const levels = await stock.levels(1);
    await redis().call('FLUSHALL');
    expect(await stock.levels(1)).toEqual(levels);
    const takes = await Promise.all(Array.from({ length: 20 }, () => stock.take(1)));
    expect(takes.filter(Boolean)).toHaveLength(9);
  });

  it('returns the unit of a repeat that Redis had forgotten', async () => {
    const bench = await openBench();
    const seller = await shardedLocks.open(bench);
    await seller.stock?.(1, 2);
    const answers = [await seller.buy({ sale: 1, buyer: 1 })];
    await bench.redis.del(bench.key(1, 'buyers'));
    for (const buyer of [1, 2, 3]) answers.push(await seller.buy({ sale: 1, buyer }));
    expect(answers).toEqual(['ordered', 'limit_reached', 'ordered', 'sold_out']);
  });

  it("writes list-queue's stock to SQL only at sell-out", async () => {
    const bench = await openBench();
    const seller = await listQueue.open(bench);
    await Promise.all([bench.shop.addSale(1, 2), seller.stock?.(1, 2)]);
    const stocks: number[] = [];
    for (const buyer of [1, 2]) {
      await seller.buy({ sale: 1, buyer });
      await until(() => bench.handledCount === buyer);
      stocks.push(await bench.shop.stockOf(1));
    }
    expect(stocks).toEqual([2, 0]);
  });
});
