import { useEffect, useState } from 'preact/hooks';
import { clock } from './api.js';

/** The server's time. The component is drawn again as each second before `target` ends, and so at `target` itself. */
export function useNow(target = 0): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => tick(Math.random()), ((((target - clock.now()) % 1000) + 1000) % 1000) + 2);
    return () => clearTimeout(timer);
  });
  return clock.now();
}
