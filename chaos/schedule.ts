import { FAULTS, faultsFor } from './faults.js';
import type { Random } from './random.js';
import type { Plan } from './world.js';

const STEPS_AN_EPISODE = 9;

/**
 * Deals out the faults that the plan allows, each as often as the others, and mixes about half of them in twos and threes.
 * Returns episodes, each of steps, each of the faults that strike together.
 */
export function schedule(plan: Plan, random: Random, count: number): string[][][] {
  const deck: string[] = [];
  // The faults that only this kind of Redis has get a double share.
  const hand = faultsFor(plan).flatMap((name) => (FAULTS[name]?.only && plan.gate !== 'single' ? [name, name] : name));
  while (deck.length < count) deck.push(...random.shuffle(hand));

  const steps: string[][] = [];
  for (const name of deck.slice(0, count)) {
    const parts = [name, ...(steps.at(-1) ?? [])].map((fault) => FAULTS[fault]?.hits);
    const canJoin = parts.length > 1 && !parts.includes('all') && new Set(parts).size === parts.length;
    if (canJoin && random.percent(70)) steps.at(-1)?.push(name);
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
