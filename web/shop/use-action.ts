import { useEffect, useRef, useState } from 'preact/hooks';
import { DoorbusterError } from '../../src/client/index.js';
import { problemText } from './words.js';

const CALLOUT_MS = 15_000;

interface Callout {
  text: string;
  code?: string;
}

/** Runs one thing at a time, and tells what came of it: until the next try, `clear`, or a while has passed. */
export function useAction(onFailure?: (error: DoorbusterError) => void) {
  const [busy, setBusy] = useState(false);
  // The state would let two presses through before the next drawing.
  const isRunning = useRef(false);
  const [callout, setCallout] = useState<Callout>();
  const clear = () => setCallout(undefined);
  useEffect(() => {
    const timer = callout && setTimeout(clear, CALLOUT_MS);
    return () => clearTimeout(timer);
  }, [callout]);

  /** Any text that `work` gives is told. */
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    clear();
    try {
      const text = await work();
      if (typeof text === 'string') setCallout({ text });
    } catch (error) {
      if (!(error instanceof DoorbusterError)) throw error;
      if (error.code === 'aborted') return;
      setCallout({ text: problemText(error), code: error.code });
      onFailure?.(error);
    } finally {
      isRunning.current = false;
      setBusy(false);
    }
  }
  return { busy, callout, run, clear };
}
