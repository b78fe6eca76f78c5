import { readFileSync } from 'node:fs';
import { type ShardRef, type ShardState, shardName } from './gate.js';
import { type Connection, gatherWrites } from './redis-connection.js';

export type StateReply = [
  seq: string,
  tag: string,
  status: ShardState['status'],
  free: number,
  pendingClaims: number,
  buyers: number,
  queueEntries: number,
];

export type LotReply = [entryId: string, price: string, claims: string];

interface Replies {
  admit: [seq: string, tag: string, free: number, price: string, verdicts: string, taken: LotReply[]] | null;
  apply: StateReply;
  take: LotReply[];
  pending: [price: string, claim: string][];
  settle: 0 | 1;
  state: StateReply;
  drop: 0 | 1;
  ration: string;
  paying: string[];
  pace: number;
}

export type Scripts = { [Name in keyof Replies]: (shard: ShardRef, ...args: Argument[]) => Promise<Replies[Name]> };

type Argument = string | number;

/** In the order in which lua/shard.lua names them. */
const KEY_NAMES = ['meta', 'units', 'keys', 'pending', 'queue', 'rate', 'rate-before'] as const;

/** The braces put all keys of a shard in one Cluster slot. */
export function keyOf(namespace: string, shard: ShardRef, name: (typeof KEY_NAMES)[number]): string {
  return `${namespace}:{${shardName(shard)}}:${name}`;
}

function readLua(name: string): string {
  return readFileSync(new URL(`lua/${name}.lua`, import.meta.url), 'utf8');
}

export function defineScripts(redis: Connection, namespace: string): Scripts {
  function define<Name extends keyof Replies>(name: Name, ...parts: string[]) {
    const shared = ['shard', ...parts].map(readLua).join('\n');
    const command = `doorbuster_${name}`;
    // The shared parts go after the first line, which has to stay the shebang.
    const lua = readLua(name).replace('\n', () => `\n${shared}\n`);
    redis.defineCommand(command, { numberOfKeys: KEY_NAMES.length, lua });
    const run: (...args: Argument[]) => Promise<Replies[Name]> = Reflect.get(redis, command).bind(redis);
    return (shard: ShardRef, ...args: Argument[]) => {
      gatherWrites(redis);
      return run(...KEY_NAMES.map((key) => keyOf(namespace, shard, key)), ...args);
    };
  }
  return {
    admit: define('admit', 'time', 'lots', 'rate', 'queue'),
    apply: define('apply', 'lots', 'dropping'),
    take: define('take', 'queue'),
    pending: define('pending', 'lots'),
    settle: define('settle', 'lots', 'dropping'),
    state: define('state'),
    drop: define('drop'),
    ration: define('ration', 'time', 'rate'),
    pace: define('pace', 'time'),
    paying: define('paying', 'time'),
  };
}
