import { Redis } from 'ioredis';

const TIMEOUT_MS = 3000;

/** Connects, or fails with the cause. Afterwards it reconnects by itself, and reports each failure to `onError`. */
export async function connectRedis(url: string, onError: (error: Error) => void): Promise<Redis> {
  const redis = new Redis(url, {
    lazyConnect: true,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    // A command that may have run is never sent again, and none waits for a connection. Its caller hears at once,
    // and answers 503.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    retryStrategy: (attempt) => Math.min(attempt * 50, 500),
    // After a failover the old primary may live on as a replica.
    reconnectOnError: (error) => error.message.startsWith('READONLY'),
  });

  let cause: Error | undefined;
  const remember = (error: Error) => {
    cause ??= error;
  };
  redis.on('error', remember);
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    // connect() itself only says that the connection closed.
    throw cause ?? error;
  }
  redis.off('error', remember).on('error', onError);
  return redis;
}

/** Refuses a server on which the gate would go wrong. INFO works on hosted servers that disable CONFIG. */
export async function checkRedis(redis: Redis): Promise<void> {
  const info = await redis.info();
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  const version = field('redis_version');
  if (Number.parseInt(version ?? '0', 10) < 7) {
    throw new Error(`It is version ${version}, and Doorbuster needs Redis 7 or later, or Valkey`);
  }
  const policy = field('maxmemory_policy');
  if (policy !== 'noeviction') {
    throw new Error(`Its maxmemory-policy is ${policy}, which can evict part of a sale. Set it to noeviction`);
  }
}
