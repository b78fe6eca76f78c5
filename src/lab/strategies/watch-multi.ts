import type { Redis } from 'ioredis';
import { untilDecided } from '../optimism.js';
import type { Answer, Click, Strategy } from '../strategy.js';
import type { Workbench } from '../workbench.js';

async function attempt(bench: Workbench, redis: Redis, { sale, buyer }: Click): Promise<Answer | undefined> {
  const [stock, buyers] = [bench.key(sale, 'stock'), bench.key(sale, 'buyers')];
  // Whoever adds a buyer also changes the stock, so watching that is enough.
  const [, left, isRepeat] = await Promise.all([redis.watch(stock), redis.get(stock), redis.sismember(buyers, buyer)]);
  if (Number(left) > 0 && !isRepeat) {
    return (await redis.multi().decr(stock).sadd(buyers, buyer).exec()) ? 'ordered' : undefined;
  }
  await redis.unwatch();
  return isRepeat ? 'limit_reached' : 'sold_out';
}

/** Optimistic, in Redis, which alone keeps the stock. The winner then inserts the order. */
export const watchMulti: Strategy = {
  name: 'watch-multi',
  needs: ['redis'],
  uniqueBuyer: true,
  open(bench) {
    // A WATCH belongs to its connection, so clicks take turns on it. More connections would only abort each other.
    const redis = bench.connectRedis();
    let turn: Promise<unknown> = Promise.resolve();
    return {
      stock: (sale, units) => redis.set(bench.key(sale, 'stock'), units),
      async buy(click) {
        const deciding = turn.then(() => untilDecided(() => attempt(bench, redis, click)));
        turn = deciding;
        const answer = await deciding;
        if (answer === 'ordered') await bench.shop.insert(await bench.newOrder(click));
        return answer;
      },
    };
  },
};
