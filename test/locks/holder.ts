import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openLocks, type Place } from './open.js';

/** With `turns`, it takes the lock that many times and logs each in `file`. Without, it holds it until it loses it. */
export interface Job {
  place: Place;
  name: string;
  leaseMs?: number;
  turns?: { count: number; file: string };
}

const { place, name, leaseMs, turns }: Job = JSON.parse(String(process.argv[2]));
const locks = await openLocks(place, () => {}, leaseMs);
setInterval(() => {}, 1000);

if (turns) {
  const go = once(process, 'SIGUSR2');
  console.log('ready');
  await go;
  const takeTurn = () =>
    locks.withLock(name, async ({ token }) => {
      appendFileSync(turns.file, `in ${token}\n`);
      await sleep(2);
      appendFileSync(turns.file, `out ${token}\n`);
    });
  await Promise.all(Array.from({ length: turns.count }, takeTurn));
} else {
  const holding = locks.withLock(name, ({ token, signal }) => {
    console.log(`ready with ${token}`);
    return once(signal, 'abort');
  });
  await holding.catch((error) => console.log(error.name));
}
console.log('done');
