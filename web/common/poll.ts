import { useEffect } from 'preact/hooks';

/** Runs now, and then after each pause while the page is in view. The jitter keeps a crowd from falling into step. */
export function usePoll(
  run: (isCurrent: () => boolean) => Promise<unknown>,
  pauseMs: number | null,
  inputs: unknown[],
): void {
  useEffect(() => {
    let [current, busy, timer] = [true, false, 0];
    async function turn() {
      if (busy) return;
      clearTimeout(timer);
      busy = true;
      // The next turn is the retry.
      await run(() => current).catch(() => {});
      busy = false;
      if (current && pauseMs !== null) timer = window.setTimeout(ifInView, pauseMs * (0.75 + Math.random() / 2));
    }
    const ifInView = () => !document.hidden && turn();
    if (pauseMs !== null) document.addEventListener('visibilitychange', ifInView);
    void turn();
    return () => {
      current = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', ifInView);
    };
  }, [pauseMs, ...inputs]);
}
