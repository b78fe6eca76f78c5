import { useState } from 'preact/hooks';
import { usePoll } from '../common/poll.js';
import { Store } from '../common/store.js';

const TOKEN = 'doorbuster.admin';

/** Kept for this tab only. */
export const adminToken = new Store(sessionStorage.getItem(TOKEN) ?? '');
adminToken.subscribe((token) => sessionStorage.setItem(TOKEN, token));

export class Problem extends Error {
  constructor(
    message: string,
    readonly errors: { row: number | null; column: string | null; message: string }[] = [],
  ) {
    super(message);
  }
}

/** `path` follows /v1/admin. A file is sent as it is. */
export async function call<Reply>(
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
): Promise<Reply> {
  const response = await fetch(`../v1/admin${path}`, {
    method,
    headers: { authorization: `Bearer ${adminToken.value}`, 'content-type': 'application/json', ...headers },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
  }).catch(() => undefined);
  const reply = response?.status === 204 ? {} : await response?.json().catch(() => undefined);
  if (response?.ok && reply) return reply;
  if (response?.status === 401) adminToken.set('');
  throw new Problem(reply?.detail ?? 'The server cannot be reached.', reply?.errors);
}

export function queryOf(values: Record<string, string | null | undefined>): string {
  return String(new URLSearchParams(Object.entries(values).filter(([, value]) => value) as string[][]));
}

/** Reads `path` now, on `reload`, and after each pause. The last reply stays in view while a later one fails. */
export function useRead<Reply>(path: string, pauseMs: number | null = null) {
  const [state, setState] = useState<{ path?: string; data?: Reply; error?: string }>({});
  const [turn, setTurn] = useState(0);
  async function read(isCurrent: () => boolean) {
    const next = await call<Reply>('GET', path).then(
      (data) => ({ data, error: '' }),
      (error: Error) => ({ error: error.message }),
    );
    if (isCurrent()) setState((last) => ({ ...(last.path === path && last), path, ...next }));
  }
  usePoll(read, pauseMs, [path, turn]);
  return { ...(state.path === path ? state : {}), reload: () => setTurn(Math.random()) };
}

/** Runs one change at a time, and keeps why the last one failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Problem>();
  async function run(work: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await work().catch(setError);
    setBusy(false);
  }
  return { busy, error, run };
}
