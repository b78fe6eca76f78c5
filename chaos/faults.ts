import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Daemon, tempFolder } from '../test/support/daemon.js';
import { moveSlotOf } from '../test/support/redis-topologies.js';
import { type RedisServer, runSql } from '../test/support/servers.js';
import { sleep, until } from '../test/support/wait.js';
import type { Stage } from './crowd.js';
import type { Cutter } from './cutter.js';
import type { Random } from './random.js';
import type { Member, Plan, World } from './world.js';

export interface Fault {
  /** Faults that are mixed hit different parts. `all` is never mixed. */
  hits: 'api' | 'worker' | 'redis' | 'sql' | 'other' | 'all';
  only?: Plan['gate'];
  /** Resolves at the moment when the part that it hit is back. */
  run(stage: Stage, random: Random): Promise<unknown>;
}

const aWhile = (random: Random) => sleep(300 + random.below(1500));
/** An instance does not start while Redis or the database is away, so it is tried again as a supervisor would. */
const revive = (daemon: Daemon) => until(() => daemon.start(), 120_000);

async function crash(daemon: Daemon, random: Random, meanwhile?: () => unknown): Promise<void> {
  await daemon.stop('SIGKILL');
  await Promise.all([aWhile(random), meanwhile?.()]);
  await revive(daemon);
}

async function freeze(daemon: Daemon, meanwhile: () => Promise<unknown>): Promise<void> {
  daemon.signal('SIGSTOP');
  await meanwhile().finally(() => daemon.signal('SIGCONT'));
}

/** Stops a worker again and again until it is caught with a sale's row locked, and leaves it stopped. */
async function catchWithLock(world: World, random: Random): Promise<Daemon> {
  const isLocked = () =>
    runSql(world.database, 'select id from doorbuster_sales for update nowait').then(
      () => false,
      (error) => /lock/i.test(error.message),
    );
  return until(async () => {
    const { daemon } = random.pick(world.workers);
    daemon.signal('SIGSTOP');
    // Another process's lock would be gone at one of these looks.
    let looks = 0;
    while (looks < 8 && (await sleep(10, await isLocked()))) looks++;
    if (looks === 8) return daemon;
    daemon.signal('SIGCONT');
    return undefined;
  }, 120_000);
}

async function cut(cutter: Cutter | undefined, random: Random): Promise<void> {
  if (!cutter) return;
  cutter.shouldCut = () => random.percent(5);
  await sleep(1500);
  cutter.shouldCut = () => false;
}

async function restart(world: World, member: Member): Promise<void> {
  world.draining = member;
  await sleep(100);
  const code = await member.daemon.stop('SIGTERM');
  if (code !== 0) throw new Error(`An instance exited with ${code} on SIGTERM`);
  await revive(member.daemon);
  world.draining = undefined;
}

const onPrimaries = async ({ redis }: World, ...command: [string, ...string[]]) =>
  Promise.all((await redis.primaries()).map((node) => node.call(...command)));

/** The replicas miss the primary's last writes, and one of them takes over. */
async function failOver({ world: { redis } }: Stage, random: Random): Promise<void> {
  await redis.settle();
  const primaries = await redis.primaries();
  const victim = random.pick(primaries);
  const replicas = redis.nodes.filter((node) => !primaries.includes(node));
  for (const { daemon } of replicas) daemon.signal('SIGSTOP');
  await victim.call('client', 'kill', 'type', 'replica');
  await sleep(400);
  await victim.daemon.stop('SIGKILL');
  for (const { daemon } of replicas) daemon.signal('SIGCONT');
  await until(async () => (await redis.primaries()).length === primaries.length, 90_000);
  await revive(victim.daemon);
}

async function restore({ world: { sql, provider }, history }: Stage, random: Random): Promise<void> {
  const backup = join(tempFolder(), 'backup');
  const copy = (from: string, to: string) => promisify(execFile)('cp', ['-a', from, to]);
  const states = () =>
    new Map(Array.from(provider.trades, ([id, { state, refunds }]) => [id, `${state} ${refunds.size}`]));
  const [from, before] = [performance.now(), states()];
  await crash(sql.daemon, random, () => copy(sql.folder, backup));
  await sleep(2500);
  await crash(sql.daemon, random, () => rm(sql.folder, { recursive: true }).then(() => copy(backup, sql.folder)));
  const trades = new Set([...states()].filter(([id, state]) => before.get(id) !== state).map(([id]) => id));
  history.undone = { from, to: performance.now(), trades };
  await rm(backup, { recursive: true });
}

export const FAULTS: Record<string, Fault> = {
  'api killed': { hits: 'api', run: ({ world }, random) => crash(random.pick(world.apis).daemon, random) },
  'api frozen': {
    hits: 'api',
    run: ({ world }, random) => freeze(random.pick(world.apis).daemon, () => aWhile(random)),
  },
  'worker killed': { hits: 'worker', run: ({ world }, random) => crash(random.pick(world.workers).daemon, random) },
  'workers frozen': {
    hits: 'worker',
    run: ({ world }) => Promise.all(world.workers.map(({ daemon }) => freeze(daemon, () => sleep(2500)))),
  },
  'lock holder killed': {
    hits: 'all',
    run: async ({ world }, random) => crash(await catchWithLock(world, random), random),
  },
  'lock holder frozen': {
    hits: 'all',
    run: async ({ world }, random) =>
      freeze(await catchWithLock(world, random), () => sleep(random.pick([2500, 9000]))),
  },
  'rolling restart': {
    hits: 'all',
    async run({ world, history }) {
      // Requests from before, which an earlier fault may have failed, end first.
      await until(async () => (await sleep(1500, history.failures)) === history.failures, 60_000);
      const before = history.failures;
      for (const member of [...world.apis, ...world.workers]) await restart(world, member);
      if (history.failures > before)
        history.oddities.push(`A rolling restart failed ${history.failures - before} requests`);
    },
  },
  'clocks a minute off': {
    hits: 'all',
    async run({ world }, random) {
      for (const member of [random.pick(world.apis), random.pick(world.workers)]) {
        member.setClockOff(random.pick([-60_000, 60_000]));
        await restart(world, member);
        member.setClockOff(0);
      }
    },
  },
  'redis wiped': { hits: 'redis', run: ({ world }) => onPrimaries(world, 'flushall') },
  'redis scripts flushed': { hits: 'redis', run: ({ world }) => onPrimaries(world, 'script', 'flush') },
  'redis out of memory': {
    hits: 'redis',
    async run({ world }, random) {
      const primaries = await world.redis.primaries();
      for (const node of primaries) await node.call('config', 'set', 'maxmemory', '1');
      await aWhile(random);
      for (const node of primaries) await node.call('config', 'set', 'maxmemory', '0');
    },
  },
  'redis back from an old snapshot': {
    hits: 'redis',
    only: 'single',
    async run({ world }, random) {
      await onPrimaries(world, 'save');
      await aWhile(random);
      await crash((world.redis.nodes[0] as RedisServer).daemon, random);
    },
  },
  'redis frozen': {
    hits: 'redis',
    only: 'single',
    run: ({ world }) => freeze((world.redis.nodes[0] as RedisServer).daemon, () => sleep(3500)),
  },
  'redis replies cut': { hits: 'redis', only: 'single', run: ({ world }, random) => cut(world.cutters.redis, random) },
  'sentinel failover': { hits: 'redis', only: 'sentinel', run: failOver },
  'cluster node killed': { hits: 'redis', only: 'cluster', run: failOver },
  'cluster resharded': {
    hits: 'redis',
    only: 'cluster',
    async run({ world, history }, random) {
      await world.redis.settle();
      const [{ uid } = { uid: '' }] = await until(() =>
        runSql<{ uid: string }>(
          world.database,
          `select uid from doorbuster_sales where id = '${history.sales[0]?.id}'`,
        ),
      );
      const key = `doorbuster:{${uid}:0}:meta`;
      const primaries = random.shuffle(await world.redis.primaries());
      const owns = await Promise.all(
        primaries.map((node) =>
          node.call('exists', key).then(
            () => true,
            () => false,
          ),
        ),
      );
      await moveSlotOf(
        key,
        primaries[owns.indexOf(true)] as RedisServer,
        primaries[owns.indexOf(false)] as RedisServer,
        () => sleep(150),
      );
    },
  },
  'database killed': { hits: 'sql', run: ({ world }, random) => crash(world.sql.daemon, random) },
  'database fails over': {
    hits: 'sql',
    async run({ world: { failover } }) {
      await failover.undo();
      await sleep(1000);
      await failover.letNewConnectionsWrite();
      await failover.stopWrites();
    },
  },
  'database replies cut': { hits: 'sql', run: ({ world }, random) => cut(world.cutters.sql, random) },
  'database slow': {
    hits: 'sql',
    async run({ world: { cutters } }, random) {
      cutters.sql.delayMs = random.pick([50, 300, 800]);
      await sleep(5000);
      cutters.sql.delayMs = 0;
    },
  },
  'database restored': { hits: 'all', run: restore },
  'buyers hang up': {
    hits: 'other',
    async run({ caller }) {
      caller.hangUps = 30;
      await sleep(1500);
      caller.hangUps = 0;
    },
  },
  'mail server down': {
    hits: 'other',
    async run({ world: { smtp } }, random) {
      await smtp.stop();
      await aWhile(random);
      await smtp.start();
    },
  },
  'provider deaf or down': {
    hits: 'other',
    async run({ world: { provider } }, random) {
      provider.health = random.pick(['deaf', 'down'] as const);
      await sleep(2500);
      provider.health = 'up';
    },
  },
};

export const faultsFor = ({ gate }: Plan) =>
  Object.keys(FAULTS).filter((name) => (FAULTS[name]?.only ?? gate) === gate);
