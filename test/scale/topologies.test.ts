import { describe, expect, it, onTestFinished } from 'vitest';
import { anyDatabase, canScaleOut } from '../support/backends.js';
import { type Client, type Json, SOUND, times } from '../support/client.js';
import { startShop } from '../support/in-process.js';
import { runCli } from '../support/instance.js';
import { findRedisKinds } from '../support/programs.js';
import { moveSlotOf, startCluster, startSentinel, startSingle, type Topology } from '../support/redis-topologies.js';
import type { RedisServer } from '../support/servers.js';
import { sleep, until } from '../support/wait.js';

async function open(starting: Promise<Topology>) {
  const topology = await starting;
  onTestFinished(async () => void (await topology.stop()));
  const settings = { redis: topology.url, database: await anyDatabase() };
  const shops = [await startShop(settings), await startShop(settings)] as const;
  onTestFinished(async () => void (await Promise.all(shops.map(({ server }) => server.stop()))));
  return { topology, shops };
}

/** Buyers come until every unit is held. Each retries its key until it gets a final answer. */
async function sellOut(shops: readonly [Client, Client], shards: number, meanwhile: () => Promise<unknown>) {
  const saleId = await shops[0].createSale({ stock: 150, shards });
  const won: Json[] = [];
  let next = 0;
  const crowd = (done: () => boolean) =>
    Promise.all(
      times(8, async (i) => {
        while (!done()) {
          const buyerId = `b${next++}`;
          const reply = await until(async () => {
            const answer = await shops[i % 2]?.buy(saleId, buyerId, { key: 'k', prefer: 'wait=2' });
            return answer && [200, 201, 409].includes(answer.status) ? answer : undefined;
          }, 90_000);
          if (reply.status !== 409) won.push(reply.body);
          await sleep(20);
        }
      }),
    );
  await crowd(() => won.length >= 40);
  await Promise.all([meanwhile(), crowd(() => won.length >= 150)]);
  const held = await shops[1].all(`/sales/${saleId}/orders?status=held`);
  expect(held.map(({ id }) => id).sort()).toEqual(won.map(({ id }) => id).sort());
  expect(held).toHaveLength(150);
  await expect.poll(() => shops[0].audit(saleId), { timeout: 30_000 }).toEqual(SOUND);
}

const busiest = async (nodes: RedisServer[]) => {
  const sizes = await Promise.all(nodes.map(async (node) => Number(await node.call('dbsize'))));
  return nodes[sizes.indexOf(Math.max(...sizes))] as RedisServer;
};

describe.skipIf(!canScaleOut)('a sale sells to its last unit', () => {
  it.each(findRedisKinds())('on $version, through a wipe', async ({ program }) => {
    const { topology, shops } = await open(startSingle(program));
    await sellOut(shops, 2, async () => topology.nodes[0]?.call('flushall'));
  });

  it('under Sentinel, through a failover that loses acknowledged writes', async () => {
    const { topology, shops } = await open(startSentinel());
    const [primary, replica] = topology.nodes as [RedisServer, RedisServer];
    await sellOut(shops, 1, async () => {
      replica.daemon.signal('SIGSTOP');
      await primary.call('client', 'kill', 'type', 'replica');
      await sleep(150);
      await primary.daemon.stop();
      replica.daemon.signal('SIGCONT');
    });
    expect(await topology.primaries()).toEqual([replica]);
  });

  it("on a cluster, spread over its nodes, through a resharding and a node's death", async () => {
    const { topology, shops } = await open(startCluster());
    const primaries = await topology.primaries();
    await sellOut(shops, 32, async () => {
      for (const node of primaries) expect(await node.call('dbsize')).toBeGreaterThan(0);
      const from = await busiest(primaries);
      await moveSlotOf(
        String(await from.call('randomkey')),
        from,
        primaries.find((node) => node !== from) as RedisServer,
        () => sleep(50),
      );
    });
    await sellOut(shops, 32, async () => (await busiest(primaries)).daemon.stop());
    await until(async () => (await topology.primaries()).length === 3);

    const [node] = await topology.primaries();
    const { stderr } = await runCli([
      'serve',
      '--port',
      '0',
      '--redis',
      String(node?.url),
      '--database',
      await anyDatabase(),
    ]);
    expect(stderr).toContain('redis+cluster://');
  });
});
