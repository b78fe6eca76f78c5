import { useRef, useState } from 'preact/hooks';
import { Declined } from './parts/callouts.js';
import { type Failure, whyNotChanged } from './words/explain.js';

/** Runs one change at a time, and keeps why the last one failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  const isRunning = useRef(false);
  async function run(work: () => Promise<unknown>) {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    setFailure(undefined);
    await work().catch((error) => error instanceof Declined || setFailure(error));
    isRunning.current = false;
    setBusy(false);
  }
  return { busy, failure, error: failure && whyNotChanged(failure), run, clear: () => setFailure(undefined) };
}
