import { randomBytes } from 'node:crypto';
import type { Redis } from 'ioredis';
import { startClient } from '../events/brokers/rocketmq-client.js';
import { checkRedis, connectRedis } from '../gate/redis-connection.js';
import { allow, ZooKeeperSession } from '../locks/zookeeper-session.js';
import { withDeadline } from '../runtime/deadline.js';
import { connectRabbitMq, loadRocketMq, ROCKETMQ_TOPIC } from './brokers.js';
import { rootMessage, UnusableServer } from './errors.js';
import { checkSchema, createSchema, dropSchema, scratchUrl } from './scratch-database.js';
import type { Scratch, ServerName, Servers } from './strategy.js';

const CLAIM_TIMEOUT_MS = 15_000;
const CLEAR_TIMEOUT_MS = 30_000;

/** Proves that the server can be used, and tells `defer` how to remove what the run will leave on it. */
type Claim = (address: string, name: string, defer: (clear: () => Promise<unknown>) => void) => Promise<void>;

const ignore = () => {};

async function unlinkKeys(url: string, name: string): Promise<void> {
  // The command takes only the URL of a single server.
  const redis = (await connectRedis(url, ignore)) as Redis;
  try {
    for await (const keys of redis.scanStream({ match: `${name}:*`, count: 1000 })) {
      if (keys.length > 0) await redis.unlink(keys);
    }
  } finally {
    redis.disconnect();
  }
}

async function removeTree(session: ZooKeeperSession, path: string): Promise<void> {
  const children = (await session.children(path).catch(allow('NO_NODE'))) ?? [];
  await Promise.all(children.map((child) => removeTree(session, `${path}/${child}`)));
  await session.remove(path).catch(allow('NO_NODE'));
}

/** Each step connects anew, since a connection made at the start may not have lasted. */
const CLAIMS: Record<ServerName, Claim> = {
  async redis(url, name, defer) {
    const redis = await connectRedis(url, ignore);
    await checkRedis(redis).finally(() => redis.disconnect());
    defer(() => unlinkKeys(url, name));
  },
  async rabbitmq(url, name, defer) {
    async function onQueue(verb: 'assertQueue' | 'deleteQueue'): Promise<void> {
      const connection = await connectRabbitMq(url, ignore);
      const channel = (await connection.createChannel()).on('error', ignore);
      await channel[verb](name).finally(() => connection.close());
    }
    await onQueue('assertQueue');
    defer(() => onQueue('deleteQueue'));
  },
  async rocketmq(endpoints) {
    const { Producer, options } = await loadRocketMq(endpoints);
    const producer = new Producer({ ...options, topic: ROCKETMQ_TOPIC, requestTimeout: 3000 });
    await startClient(producer).catch((error) => {
      if (!rootMessage(error).includes('No topic route')) throw error;
      const command = `mqadmin updateTopic -n <name server> -c <cluster> -t ${ROCKETMQ_TOPIC} -a +message.type=TRANSACTION`;
      throw new Error(`It has no topic ${ROCKETMQ_TOPIC}. Make it with: ${command}`);
    });
    await producer.shutdown();
  },
  async zookeeper(servers, name, defer) {
    async function inSession(work: (session: ZooKeeperSession) => Promise<unknown>): Promise<void> {
      const session = await ZooKeeperSession.open(servers, CLEAR_TIMEOUT_MS);
      await work(session).finally(() => session.close());
    }
    await inSession((session) => session.make(`/${name}`));
    defer(() => inSession((session) => removeTree(session, `/${name}`)));
  },
  async database(url, name, defer) {
    await createSchema(url, name);
    defer(() => dropSchema(url, name));
    await checkSchema(url, name);
  },
};

/** A run's own corner of each server, under one random name. */
export class ScratchSpace {
  readonly scratch: Scratch;
  readonly #clears: { server: ServerName; clear(): Promise<unknown> }[] = [];

  constructor(private readonly servers: Servers) {
    const name = `doorbuster_lab_${randomBytes(6).toString('hex')}`;
    this.scratch = { ...servers, name, database: scratchUrl(servers.database, name) };
  }

  async claim(server: ServerName): Promise<void> {
    const claiming = CLAIMS[server](String(this.servers[server]), this.scratch.name, (clear) => {
      this.#clears.push({ server, clear });
    });
    await withDeadline(claiming, CLAIM_TIMEOUT_MS, 'Its answer').catch((error) => {
      throw new UnusableServer(server, error);
    });
  }

  /** Tries every server, and returns a sentence for each that kept something. */
  async clear(): Promise<string[]> {
    const leftovers: string[] = [];
    for (const { server, clear } of this.#clears.splice(0)) {
      await withDeadline(clear(), CLEAR_TIMEOUT_MS, 'Its answer').catch((error) => {
        leftovers.push(`Could not remove ${this.scratch.name} from --${server}: ${rootMessage(error)}.`);
      });
    }
    return leftovers;
  }
}
