import { randomBytes } from 'node:crypto';
import { parseArgs } from 'node:util';
import { BUYERS_AT_ONCE, mailProblems, type Outcome, runEpisode } from './episode.js';
import { Random } from './random.js';
import { schedule } from './schedule.js';
import { GATES, LEDGERS, type Plan, startWorld } from './world.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: randomBytes(4).toString('hex') },
    faults: { type: 'string', default: '260' },
    buyers: { type: 'string', default: String(BUYERS_AT_ONCE) },
    on: { type: 'string', default: 'single+postgres,single+mariadb,sentinel+mariadb,cluster+postgres' },
  },
});
const plans = values.on.split(',').map((text) => {
  const [gate = '', ledger = ''] = text.split('+');
  if (gate in GATES && ledger in LEDGERS) return { gate, ledger, buyers: Number(values.buyers) } as Plan;
  throw new Error(`--on takes pairs of ${Object.keys(GATES).join('|')} + ${Object.keys(LEDGERS).join('|')}`);
});
const faultsEach = Math.ceil(Number(values.faults) / plans.length);
const outcomes: Outcome[] = [];
const startedAt = Date.now();
console.log(`Seed ${values.seed}`);

for (const plan of plans) {
  const name = `${plan.gate}+${plan.ledger}`;
  const random = new Random(`${values.seed}/${name}`);
  const world = await startWorld(plan);
  const feed = { after: '0' };
  const again = `npm run chaos -- --seed ${values.seed} --on ${name} --faults ${faultsEach} --buyers ${values.buyers}`;
  const first = outcomes.length;
  try {
    for (const [i, steps] of schedule(plan, random, faultsEach).entries()) {
      const outcome = await runEpisode(world, random.fork(i), steps, feed);
      outcomes.push(outcome);
      const told = outcome.recoveries.map(({ faults, ms }) => `${faults.join(' + ')} (${(ms / 1000).toFixed(1)} s)`);
      console.log(`${name}, episode ${i + 1}: ${outcome.requests} requests; ${told.join(', ')}`);
      if (outcome.problems.length > 0) throw new Error(outcome.problems.slice(0, 20).join('\n'));
    }
    const problems = await mailProblems(world, outcomes.slice(first));
    if (problems.length > 0) throw new Error(problems.slice(0, 20).join('\n'));
  } catch (error) {
    console.error(error, `\nFAILED with seed ${values.seed}. The same faults again: ${again}`);
    process.exitCode = 1;
  } finally {
    await world.stop();
  }
}

const sum = (count: (outcome: Outcome) => number) => outcomes.reduce((total, outcome) => total + count(outcome), 0);
const recoveries = outcomes.flatMap((outcome) => outcome.recoveries).sort((a, b) => a.ms - b.ms);
const seconds = (index: number) => ((recoveries.at(index)?.ms ?? 0) / 1000).toFixed(1);
console.log(`
${recoveries.flatMap(({ faults }) => faults).length} faults in ${recoveries.length} steps, in ${Math.round((Date.now() - startedAt) / 60_000)} minutes
${sum(({ requests }) => requests)} requests, ${sum(({ yeses }) => yeses)} orders that buyers were told of, ${sum(({ payments }) => payments)} payments to the provider, ${sum(({ paidInTime }) => paidInTime)} orders paid in time, ${sum(({ mailOwed }) => mailOwed.length)} mails owed
Selling resumed after ${seconds(Math.floor(recoveries.length / 2))} s in the median, and ${seconds(-1)} s at worst (${recoveries.at(-1)?.faults.join(' + ')})
${process.exitCode ? 'FAILED' : 'No promise was broken'}`);
