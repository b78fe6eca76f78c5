import type { Gate } from '../gate/gate.js';
import { MemoryGate } from '../gate/memory-gate.js';
import type { Ledger } from '../ledger/ledger.js';
import { type LedgerAddress, openLedger } from '../ledger/open.js';
import type { Monitor } from '../runtime/monitor.js';
import { causeOf, Failure, withoutSecrets } from './failure.js';

export async function connectLedger(address: LedgerAddress): Promise<Ledger> {
  try {
    return await openLedger(address);
  } catch (error) {
    const where = 'file' in address ? address.file : withoutSecrets(address.url);
    throw new Failure(`Cannot use the database at ${where}: ${causeOf(error)}.`);
  }
}

export async function connectGate(url: string | undefined, namespace: string, monitor: Monitor): Promise<Gate> {
  if (!url) return new MemoryGate();
  const { RedisGate } = await import('../gate/redis-gate.js');
  try {
    return await RedisGate.open({ url, namespace, onError: (error) => monitor.fault('redis', error) });
  } catch (error) {
    throw new Failure(`Cannot use Redis at ${withoutSecrets(url)}: ${causeOf(error)}.`);
  }
}
