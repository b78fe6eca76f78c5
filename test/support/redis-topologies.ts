import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { times } from './client.js';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { findRedis } from './programs.js';
import { callRedis, type RedisServer, startRedis } from './servers.js';
import { until } from './wait.js';

export interface Topology {
  /** For --redis. */
  url: string;
  /** Those that hold data. */
  nodes: RedisServer[];
  primaries(): Promise<RedisServer[]>;
  /** Waits until it could lose a node again. */
  settle(): Promise<unknown>;
  stop(): Promise<unknown>;
}

const QUICK_SYNC = ['--repl-diskless-sync-delay', '0'];
const replication = (node: RedisServer) => node.call('info', 'replication').then(String, () => '');

function topologyOf(
  url: string,
  nodes: RedisServer[],
  replicas: number,
  others: Daemon[],
  isAgreed: () => Promise<boolean>,
): Topology {
  const having = async (text: string) =>
    (await Promise.all(nodes.map(async (node) => ((await replication(node)).includes(text) ? node : [])))).flat();
  return {
    url,
    nodes,
    primaries: () => having('role:master'),
    settle: () =>
      until(async () => (await having('master_link_status:up')).length === replicas && (await isAgreed()), 90_000),
    stop: () => Promise.all([...nodes, ...others].map((server) => server.stop())),
  };
}

export async function startSingle(program = findRedis()): Promise<Topology> {
  const node = await startRedis([], program);
  return topologyOf(node.url, [node], 0, [], async () => (await node.call('ping')) === 'PONG');
}

/** A primary, a replica and one sentinel, whose quorum is itself. */
export async function startSentinel(program = findRedis()): Promise<Topology> {
  const primary = await startRedis(QUICK_SYNC, program);
  const replica = await startRedis(QUICK_SYNC, program);
  await replica.call('replicaof', '127.0.0.1', String(primary.port));
  await until(async () => (await replication(replica)).includes('master_link_status:up'));
  const [port, file] = [await freePort(), join(tempFolder(), 'sentinel.conf')];
  const watch = [
    `monitor gate 127.0.0.1 ${primary.port} 1`,
    'down-after-milliseconds gate 1500',
    'failover-timeout gate 3000',
  ];
  writeFileSync(file, [`port ${port}`, 'bind 127.0.0.1', ...watch.map((line) => `sentinel ${line}`), ''].join('\n'));
  const sentinel = await new Daemon(String(program), [file, '--sentinel'], (output) =>
    output.includes('+slave'),
  ).start();

  const isAgreed = async () => {
    const replicas = (await callRedis(`redis://127.0.0.1:${port}`, 'sentinel', 'replicas', 'gate')) as string[][];
    return replicas.some(
      (fields) =>
        fields[fields.indexOf('flags') + 1] === 'slave' && fields[fields.indexOf('master-link-status') + 1] === 'ok',
    );
  };
  // The first sentinel named is not there, as after the loss of a machine.
  const topology = topologyOf(
    `redis+sentinel://127.0.0.1:${await freePort()}/gate?also=127.0.0.1:${port}`,
    [primary, replica],
    1,
    [sentinel],
    isAgreed,
  );
  await topology.settle();
  return topology;
}

const idOf = async (node: RedisServer) => String(await node.call('cluster', 'myid'));

/** Three primaries, each with a replica. */
export async function startCluster(program = findRedis()): Promise<Topology> {
  const [nodes, busPorts]: [RedisServer[], string[]] = [[], []];
  for (let i = 0; i < 6; i++) {
    busPorts.push(String(await freePort()));
    const cluster = [
      '--cluster-enabled',
      'yes',
      '--cluster-port',
      busPorts[i] as string,
      '--cluster-node-timeout',
      '2000',
    ];
    nodes.push(
      await startRedis(
        [
          ...cluster,
          '--cluster-replica-validity-factor',
          '0',
          '--cluster-allow-replica-migration',
          'no',
          ...QUICK_SYNC,
        ],
        program,
      ),
    );
  }
  const [first] = nodes as [RedisServer];
  for (const [i, node] of nodes.entries()) {
    await node.call('cluster', 'set-config-epoch', String(i + 1));
    if (i < 3) await node.call('cluster', 'addslotsrange', String(i * 5462), String(Math.min(i * 5462 + 5461, 16_383)));
  }
  for (const [i, node] of nodes.entries())
    await first.call('cluster', 'meet', '127.0.0.1', String(node.port), busPorts[i] as string);
  await Promise.all(
    times(3, (i) => until(async () => nodes[i + 3]?.call('cluster', 'replicate', await idOf(nodes[i] as RedisServer)))),
  );

  const isAgreed = async () => {
    const views = await Promise.all(
      nodes.map(async (node) => `${await node.call('cluster', 'info')}${await node.call('cluster', 'nodes')}`),
    );
    return views.every(
      (view) => view.includes('cluster_state:ok') && view.match(/slave /g)?.length === 3 && !/fail\??[ ,]/.test(view),
    );
  };
  const topology = topologyOf(
    `redis+cluster://127.0.0.1:${first.port}?also=127.0.0.1:${nodes[1]?.port}`,
    nodes,
    3,
    [],
    isAgreed,
  );
  await topology.settle();
  return topology;
}

/** Moves the slot of this key to another primary, a key at a time, as a resharding does. */
export async function moveSlotOf(
  key: string,
  from: RedisServer,
  to: RedisServer,
  between: () => Promise<unknown>,
): Promise<void> {
  const slot = String(await from.call('cluster', 'keyslot', key));
  await to.call('cluster', 'setslot', slot, 'importing', await idOf(from));
  await from.call('cluster', 'setslot', slot, 'migrating', await idOf(to));
  for (;;) {
    const [next] = (await from.call('cluster', 'getkeysinslot', slot, '1')) as string[];
    if (!next) break;
    await from.call('migrate', '127.0.0.1', String(to.port), next, '0', '5000', 'replace');
    await between();
  }
  for (const node of [to, from]) await node.call('cluster', 'setslot', slot, 'node', await idOf(to));
}
