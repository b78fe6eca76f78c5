import { useEffect, useRef, useState } from 'preact/hooks';
import type { DoorbusterError } from '../../src/client/index.js';

/** Runs now, and then after each pause while the page is in view. The jitter keeps a crowd from falling into step. */
export function usePoll(
  run: (isCurrent: () => boolean) => Promise<unknown>,
  pauseMs: number | null,
  inputs: unknown[],
): void {
  useEffect(() => {
    let [current, busy, timer] = [true, false, 0];
    async function poll() {
      if (busy) return;
      clearTimeout(timer);
      busy = true;
      // The next poll is the retry.
      await run(() => current).catch(() => {});
      busy = false;
      if (current && pauseMs !== null) timer = window.setTimeout(ifInView, pauseMs * (0.75 + Math.random() / 2));
    }
    const ifInView = () => !document.hidden && poll();
    if (pauseMs !== null) document.addEventListener('visibilitychange', ifInView);
    void poll();
    return () => {
      current = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', ifInView);
    };
  }, [pauseMs, ...inputs]);
}

export interface Polled<Reply> {
  /** The last reply. It stays while a later read fails. */
  data?: Reply;
  /** Why the last read failed, if it did. */
  error?: DoorbusterError;
  reload(): void;
  /** Shows what a write has made known, and reads again. */
  put(data: Reply): void;
}

/** Reads now, when `inputs` change, and after each pause. The pause may depend on the last reply. */
export function usePolled<Reply>(
  read: () => Promise<Reply>,
  inputs: unknown[],
  pauseMs: number | null | ((data?: NoInfer<Reply>) => number),
): Polled<Reply> {
  type State = Pick<Polled<Reply>, 'data' | 'error'>;
  const about = JSON.stringify(inputs);
  const [stored, setStored] = useState<State & { about?: string }>({});
  const state: State = stored.about === about ? stored : {};
  const store = (change: State) => setStored((last) => ({ ...(last.about === about && last), about, ...change }));
  const [reloads, setReloads] = useState(0);
  const puts = useRef(0);

  async function run(isCurrent: () => boolean) {
    const before = puts.current;
    const change = await read().then(
      (data) => ({ data, error: undefined }),
      (error) => ({ error }),
    );
    // A reply that was on its way during a write of ours is older than that write.
    if (isCurrent() && puts.current === before) store(change);
  }
  usePoll(run, typeof pauseMs === 'function' ? pauseMs(state.data) : pauseMs, [about, reloads]);

  const reload = () => setReloads((last) => last + 1);
  function put(data: Reply) {
    puts.current++;
    store({ data });
    reload();
  }
  return { data: state.data, error: state.error, reload, put };
}
