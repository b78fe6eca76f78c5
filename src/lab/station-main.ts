import { keepNextTickFast, tuneHeap } from '../runtime/tuning.js';
import { rootMessage } from './errors.js';
import { Station } from './station.js';
import type { Call, Reply } from './station-process.js';

// Every strategy runs in a process that is set up as that of `serve` is.
keepNextTickFast();
tuneHeap();

const station = new Station();
const reply = (message: Reply) => process.send?.(message);

process.on('message', async ({ method, args }: Call) => {
  try {
    reply({ value: await Reflect.apply(station[method], station, args) });
  } catch (error) {
    reply({ error: rootMessage(error) });
  }
});
// Node's own report would print every field of the error.
process.on('uncaughtException', (error) => reply({ error: rootMessage(error) }));
process.on('disconnect', () => process.exit());
