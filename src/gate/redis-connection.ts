import { isIP } from 'node:net';
import { Cluster, Redis, type RedisOptions } from 'ioredis';

export type Connection = Redis | Cluster;

const REDIS_PORT = 6379;
const SENTINEL_PORT = 26_379;
const TIMEOUT_MS = 3000;
const retryStrategy = (attempt: number) => Math.min(attempt * 50, 500);

const EVERY_SERVER = {
  connectTimeout: TIMEOUT_MS,
  commandTimeout: TIMEOUT_MS,
  // A server that vanished without a word would otherwise keep its connection for minutes.
  socketTimeout: TIMEOUT_MS,
  // A command that may have run is never sent again, and none waits for a connection. Its caller hears at once,
  // and answers 503.
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
} satisfies RedisOptions;

const PRIMARY = {
  ...EVERY_SERVER,
  lazyConnect: true,
  enableOfflineQueue: false,
  retryStrategy,
  // After a failover the old primary may live on as a replica.
  reconnectOnError: (error) => error.message.startsWith('READONLY'),
} satisfies RedisOptions;

/** The URL's own host, and each one given as `also`. */
function seedsOf(url: URL, usualPort: number): { host: string; port: number }[] {
  return [url.host, ...url.searchParams.getAll('also')].map((address) => {
    const { hostname, port } = new URL(`redis://${address}`);
    return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || usualPort) };
  });
}

/** ioredis sends no name by itself, and a proxy in front of many servers picks by it. */
const tlsFor = (host = '') => (isIP(host.replace(/^\[|\]$/g, '')) ? {} : { servername: host });

function clientFor(text: string, isReady: () => boolean): Connection {
  const url = new URL(text);
  const [base, topology] = url.protocol.slice(0, -1).split('+');
  const tls = base === 'rediss' ? {} : undefined;
  if (!topology) return new Redis(text, { ...PRIMARY, ...(tls && { tls: tlsFor(url.hostname) }) });
  const login = {
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    tls,
  };

  if (topology === 'cluster') {
    const cluster = new Cluster(seedsOf(url, REDIS_PORT), {
      redisOptions: { ...EVERY_SERVER, ...login },
      lazyConnect: true,
      enableOfflineQueue: false,
      clusterRetryStrategy: retryStrategy,
      // Any delay here would resend a command whose connection closed. The timer finds the new primary instead.
      retryDelayOnFailover: 0,
      retryDelayOnClusterDown: 0,
      slotsRefreshInterval: 1000,
      // A certificate is for the name, and not for the address behind it.
      ...(tls && { dnsLookup: (name, done) => done(null, name) }),
    });
    // Each node has a name of its own, and has not yet connected when it is added.
    if (tls) cluster.on('+node', ({ options }: Redis) => Object.assign(options, { tls: tlsFor(options.host) }));
    return cluster;
  }

  const name = decodeURIComponent(url.pathname.slice(1));
  if (!name) throw new Error('Its URL must end in the name of the primary, such as /mymaster');
  return new Redis({
    ...PRIMARY,
    ...login,
    name,
    sentinels: seedsOf(url, SENTINEL_PORT),
    sentinelPassword: url.searchParams.get('sentinelPassword') ?? undefined,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
    sentinelCommandTimeout: 1000,
    // At the start, sentinels that cannot be reached are an error to report.
    sentinelRetryStrategy: (attempt) => (isReady() ? retryStrategy(attempt) : null),
    failoverDetector: true,
  });
}

/** A client of many servers says only that it reached none, and not that a certificate or a password was the reason. */
async function askFirstSeed(text: string, error: Error): Promise<Error> {
  const url = new URL(text);
  const [base, topology] = url.protocol.slice(0, -1).split('+');
  if (!topology) return error;
  const isSentinel = topology === 'sentinel';
  const seed = new URL(`${base}://${url.hostname}:${url.port || (isSentinel ? SENTINEL_PORT : REDIS_PORT)}`);
  if (isSentinel) seed.password = encodeURIComponent(url.searchParams.get('sentinelPassword') ?? '');
  else Object.assign(seed, { username: url.username, password: url.password });
  try {
    (await connectRedis(seed.href, () => {})).disconnect();
    return error;
  } catch (cause) {
    return new Error(
      `${error.message} (${seed.host}: ${(cause as Error).message || (cause as NodeJS.ErrnoException).code})`,
    );
  }
}

/** Connects, or fails with the cause. Afterwards it reconnects by itself, and reports each failure to `onError`. */
export async function connectRedis(url: string, onError: (error: Error) => void): Promise<Connection> {
  let isReady = false;
  const redis = clientFor(url, () => isReady);
  let cause: Error | undefined;
  const remember = (error: Error) => {
    cause ??= error;
  };
  redis.on('error', remember);
  redis.on('node error', remember);
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    // connect() itself only says that the connection closed.
    throw await askFirstSeed(url, cause ?? (error as Error));
  }
  isReady = true;
  redis.off('error', remember);
  redis.on('error', onError);
  return redis;
}

export type Info = (field: string) => string | undefined;

/** What each primary says of itself. INFO works on hosted servers that disable CONFIG. */
export async function infoOfPrimaries(redis: Connection): Promise<Info[]> {
  const texts = await Promise.all(
    (redis instanceof Cluster ? redis.nodes('master') : [redis]).map((node) => node.info()),
  );
  return texts.map((text) => (field) => new RegExp(`^${field}:(\\S+)`, 'm').exec(text)?.[1]);
}

/** Why the gate would go wrong on this server, if it would. */
export function objectToServer(info: Info, isCluster: boolean): string | undefined {
  const [version, policy] = [info('redis_version'), info('maxmemory_policy')];
  if (Number.parseInt(version ?? '0', 10) < 7)
    return `It is version ${version}, and Doorbuster needs Redis 7 or later, or Valkey`;
  const mode = info('redis_mode') ?? info('server_mode');
  if (mode === 'sentinel') return 'It is a sentinel. Write its URL as redis+sentinel://host:26379/name';
  if (mode === 'cluster' && !isCluster) return 'It is a node of a cluster. Write its URL as redis+cluster://…';
  // Only the keys that count rates have a time to live.
  if (policy !== 'noeviction' && !policy?.startsWith('volatile-'))
    return `Its maxmemory-policy is ${policy}, which can evict part of a sale. Set it to noeviction or volatile-lru`;
  return undefined;
}

export async function checkRedis(redis: Connection): Promise<void> {
  for (const info of await infoOfPrimaries(redis)) {
    const objection = objectToServer(info, redis.isCluster);
    if (objection) throw new Error(objection);
  }
}

export async function timeOf(redis: Connection): Promise<number> {
  const [seconds, micros] = await redis.time();
  return Number(seconds) * 1000 + Math.floor(Number(micros) / 1000);
}

/** Has the commands of this tick leave in one write. A batch over many sales makes a call for each. */
export function gatherWrites(redis: Connection): void {
  for (const { stream } of redis instanceof Cluster ? redis.nodes('master') : [redis]) {
    if (!stream || stream.writableCorked) continue;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }
}
