import { readFileSync } from 'node:fs';
import type { Attempt, Claim } from '../domain/order.js';
import { type ShardRef, type ShardState, shardName } from './gate.js';
import type { Connection } from './redis-connection.js';

export type StateReply = [
  seq: string,
  tag: string,
  status: ShardState['status'],
  free: number,
  pendingClaims: number,
  buyers: number,
  queueEntries: number,
];

interface Replies {
  admit: [seq: string, tag: string, unitAmount: string, verdicts: string] | null;
  apply: StateReply;
  take: [entryIds: string[], claims: string];
  settle: 0 | 1;
  state: StateReply;
  drop: 0 | 1;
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
  const shared = readLua('shard');
  function define<Name extends keyof Replies>(name: Name) {
    const command = `doorbuster_${name}`;
    // The shared part goes after the first line, which has to stay the shebang.
    const lua = readLua(name).replace('\n', () => `\n${shared}\n`);
    redis.defineCommand(command, { numberOfKeys: KEY_NAMES.length, lua });
    const run: (...args: Argument[]) => Promise<Replies[Name]> = Reflect.get(redis, command).bind(redis);
    return (shard: ShardRef, ...args: Argument[]) =>
      run(...KEY_NAMES.map((key) => keyOf(namespace, shard, key)), ...args);
  }
  return {
    admit: define('admit'),
    apply: define('apply'),
    take: define('take'),
    settle: define('settle'),
    state: define('state'),
    drop: define('drop'),
  };
}

/** Leaves no space, line break or byte outside ASCII for Lua to trip over. */
export const encodeBuyer = encodeURIComponent;

export function encodeAttempt({ buyerId, id, quantity, key, unitAmount }: Attempt): string {
  return `${encodeBuyer(buyerId)} ${key ?? '-'} ${id} ${quantity} ${unitAmount ?? '-'}`;
}

export function encodeClaims(claims: Claim[]): string {
  return claims
    .map(
      ({ buyerId, id, quantity, key, unitAmount }) =>
        `${encodeBuyer(buyerId)} ${id} ${quantity} ${key ?? '-'} ${unitAmount}`,
    )
    .join('\n');
}

export function decodeClaim(line: string): Claim {
  const [buyer, id, quantity, key, unitAmount] = line.split(' ') as [string, string, string, string, string];
  return {
    id,
    buyerId: decodeURIComponent(buyer),
    quantity: Number(quantity),
    key: key === '-' ? null : key,
    unitAmount: Number(unitAmount),
  };
}
