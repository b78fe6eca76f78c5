import { useEffect, useState } from 'preact/hooks';
import { getPublic } from './api.js';

/** From `performance.now`, which no setting of the phone's clock moves, to the server's time. */
let offset: number | undefined;
let bestTripMs = Infinity;

export const serverNow = () => performance.now() + (offset ?? performance.timeOrigin);

/** The quickest round trip says the most. A reading far from it means that the phone has slept. */
export async function syncClock(): Promise<void> {
  const askedAt = performance.now();
  const { epochMs } = await getPublic<{ epochMs: number }>('/time');
  const tripMs = performance.now() - askedAt;
  const reading = epochMs - askedAt - tripMs / 2;
  if (offset !== undefined && tripMs > bestTripMs && Math.abs(reading - offset) < tripMs) return;
  offset = reading;
  bestTripMs = tripMs;
}

/** The server's time. The component is drawn again as each second before `target` ends, and so at `target` itself. */
export function useNow(target = 0): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => tick(Math.random()), ((((target - serverNow()) % 1000) + 1000) % 1000) + 2);
    return () => clearTimeout(timer);
  });
  return serverNow();
}
