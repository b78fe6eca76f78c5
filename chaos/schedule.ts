import { times } from '../test/support/client.js';
import { FAULTS, type Fault, faultsFor } from './faults.js';
import type { Random } from './random.js';
import type { Plan } from './world.js';

const STEPS_AN_EPISODE = 14;
/** Of the steps so far, the latest ones that a fault may join. */
const OPEN_STEPS = 6;

/** A fault that strikes alone takes long, and so is dealt a third as often. Those of one kind of Redis get more. */
function sharesOf({ hits, only }: Fault, { gate }: Plan): number {
  if (hits === 'all') return 1;
  return only && gate !== 'single' ? 4 : 3;
}

/**
 * Deals out the faults that the plan allows, and mixes most of them, up to five at once. Returns episodes, each of steps,
 * each of the faults that strike together.
 */
export function schedule(plan: Plan, random: Random, count: number): string[][][] {
  const deck: string[] = [];
  const hand = faultsFor(plan).flatMap((name) => times(sharesOf(FAULTS[name] as Fault, plan), () => name));
  while (deck.length < count) deck.push(...random.shuffle(hand));

  const steps: string[][] = [];
  for (const name of deck.slice(0, count)) {
    const shared = steps.slice(-OPEN_STEPS).find((step) => {
      const parts = [name, ...step].map((fault) => FAULTS[fault]?.hits);
      return !parts.includes('all') && new Set(parts).size === parts.length;
    });
    if (shared && random.percent(90)) shared.push(name);
    else steps.push([name]);
  }

  const episodes: string[][][] = [[]];
  for (const step of steps) {
    const episode = episodes.at(-1) as string[][];
    // An episode is judged against one backup.
    const isSecondRestore = step.includes('database restored') && episode.flat().includes('database restored');
    if (episode.length === STEPS_AN_EPISODE || isSecondRestore) episodes.push([step]);
    else episode.push(step);
  }
  return episodes;
}
