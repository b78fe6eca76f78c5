import { emptyDelta } from '../../domain/delta.js';
import { newId } from '../../domain/ids.js';
import { START } from '../../domain/sale.js';
import type { Gate } from '../../gate/gate.js';
import { RedisGate } from '../../gate/redis-gate.js';
import { causeOf } from '../../server/failure.js';
import { type Finding, judge } from './finding.js';

/** Runs every script, on a shard of no sale. */
async function tryScripts(gate: Gate): Promise<void> {
  const shard = { uid: newId(Date.now()), index: 0 };
  const head = { seq: 1, tag: 'doctor' };
  const rules = { startsAt: 0, endsAt: null, paused: false, limitPerBuyer: 1, unitAmount: 1 };
  await gate.apply(shard, { ...emptyDelta(START, 1), head, rules }, true);
  try {
    await gate.admit(shard, [{ id: shard.uid, buyerId: 'doctor', quantity: 1, key: null }], 1);
    await gate.pendingOf(shard, ['doctor']);
    const batch = await gate.take(shard);
    if (batch.claims.length !== 1) throw new Error('A purchase did not reach the queue');
    await gate.settle(shard, batch, head.seq, () => '[]');
    await gate.state(shard);
    await gate.ration([shard.uid], 1);
    await gate.pace('doctor', { intervalMs: 1, maxWaitMs: null, queueMs: 0 });
    await gate.paying();
  } finally {
    await gate.drop(shard, head, false);
  }
}

export async function judgeScripts(url: string, namespace: string): Promise<Finding> {
  const fault = await RedisGate.open({ url, namespace, onError() {} })
    .then((gate) => tryScripts(gate).finally(() => gate.close()))
    .then(() => undefined, causeOf);
  return judge(
    'Redis scripts',
    fault ?? 'all run',
    fault === undefined,
    'fail',
    `The user needs ~${namespace}:* &${namespace}:* +@all -@admin. Behind a proxy that checks scripts, connect directly, or turn that off: on Aliyun, script_check_enable = 0.`,
  );
}
