import { connectRedis, type Info, infoOfPrimaries, objectToServer, timeOf } from '../../gate/redis-connection.js';
import { type Finding, judge, judgeClock } from './finding.js';
import { judgeScripts } from './scripts.js';

const ROOM_MB = 256;

function judgeServer(name: string, info: Info, isCluster: boolean): Finding[] {
  const objection = objectToServer(info, isCluster);
  const limitMb = Number(info('maxmemory')) / 2 ** 20;
  const freeMb = Math.round(limitMb - Number(info('used_memory')) / 2 ** 20);
  const [hasLog, replicas] = [info('aof_enabled') === '1', Number(info('connected_slaves'))];
  return [
    judge(
      `${name} version and eviction`,
      `${info('redis_version')}, ${info('maxmemory_policy')}`,
      !objection,
      'fail',
      `${objection}.`,
    ),
    judge(
      `${name} memory`,
      limitMb ? `${freeMb} MB below maxmemory` : 'no maxmemory',
      !limitMb || freeMb >= ROOM_MB,
      'warn',
      `Raise maxmemory to leave ${ROOM_MB} MB. A full Redis admits nobody.`,
    ),
    judge(
      `${name} persistence`,
      `append-only file ${hasLog ? 'on' : 'off'}, replicas: ${replicas}`,
      hasLog || replicas > 0,
      'warn',
      'Set appendonly yes, or add a replica. Without either, a restart loses no order, but drops queued claims and pauses sales while they are rebuilt.',
    ),
  ];
}

export async function examineRedis(url: string, namespace: string): Promise<Finding[]> {
  const redis = await connectRedis(url, () => {});
  try {
    const servers = await infoOfPrimaries(redis);
    const nameOf = (info: Info) => (redis.isCluster ? `Redis on port ${info('tcp_port')}` : 'Redis');
    const isUsable = servers.every((info) => !objectToServer(info, redis.isCluster));
    return [
      ...servers.flatMap((info) => judgeServer(nameOf(info), info, redis.isCluster)),
      ...(isUsable ? [await judgeScripts(url, namespace)] : []),
      await judgeClock('Redis clock', () => timeOf(redis)),
    ];
  } finally {
    redis.disconnect();
  }
}
