import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { findProgram } from '../test/support/programs.js';
import { conditions } from './conditions.js';
import { cores } from './cores.js';
import { costs } from './costs.js';
import { crowds } from './crowds.js';
import { draw } from './draw.js';
import { eligibility } from './eligibility.js';
import { events } from './events.js';
import { expiry } from './expiry.js';
import { finance } from './finance.js';
import { front } from './front.js';
import { growth } from './growth.js';
import type { Plan } from './load.js';
import { mail } from './mail.js';
import { pacing } from './pacing.js';
import { paid } from './paid.js';
import { reads } from './reads.js';
import { SET_UPS, type SetUp } from './set-ups.js';
import { spread } from './spread.js';
import { throughput } from './throughput.js';
import { wide } from './wide.js';
import { writes } from './writes.js';

const PARTS: Record<string, (setUps: SetUp[], plan: Plan) => Promise<void>> = {
  paid,
  writes,
  reads,
  spread,
  front,
  conditions,
  eligibility,
  mail,
  throughput,
  costs,
  cores,
  growth,
  crowds,
  expiry,
  draw,
  events,
  pacing,
  finance,
  wide,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    on: { type: 'string', default: 'embedded,mariadb,postgres' },
    rounds: { type: 'string', default: '3' },
    seconds: { type: 'string', default: '4' },
    svg: { type: 'string' },
    main: { type: 'string' },
  },
});
if (!findProgram('wrk')) throw new Error('The benchmark needs wrk: sudo apt-get install wrk');

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`The parts of the benchmark are: ${Object.keys(PARTS).join(', ')}`);
  const setUps: SetUp[] = [];
  try {
    for (const key of values.on.split(',')) {
      const start = SET_UPS[key];
      if (start) setUps.push(await start({ main: values.main }));
      else console.log(`Leaving out ${key}: it is unknown, or its servers are not installed`);
    }
    console.log(`\n${name}`);
    await part(setUps, { rounds: Number(values.rounds), seconds: Number(values.seconds), svg: values.svg });
  } finally {
    await Promise.all(setUps.map((setUp) => setUp.stop()));
  }
}
