import { useEffect, useState } from 'preact/hooks';
import { Store } from '../common/store.js';
import { adminToken } from './api.js';
import { agrees } from './parts/callouts.js';
import { t } from './words/index.js';

/** The address that is shown. It lags behind the browser's while the operator is asked whether to leave. */
export const address = new Store(location.hash);

let hasUnsaved = false;

/** Returns the function by which a form says whether it has edits that leaving would lose. */
export function useUnsaved(): (isUnsaved: boolean) => void {
  const set = (isUnsaved: boolean) => {
    hasUnsaved = isUnsaved;
  };
  useEffect(() => () => set(false), []);
  return set;
}

export const mayLeave = async () => !hasUnsaved || agrees(t('Your edits have not been saved.'), t('Discard them'));

addEventListener('beforeunload', (event) => hasUnsaved && event.preventDefault());
addEventListener('hashchange', async () => {
  if (location.hash === address.value) return;
  if (await mayLeave()) address.set(location.hash);
  else location.hash = address.value;
});

/** In memory alone, since a search may hold a buyer's name or phone. */
const kept = new Map<string, unknown>();
adminToken.subscribe(() => kept.clear());

/** State of this view that is still there after Back. */
export function useKept<Value>(name: string, first: Value): [Value, (value: Value) => void] {
  const [key] = useState(`${address.value} ${name}`);
  const [value, show] = useState((kept.get(key) ?? first) as Value);
  function set(next: Value) {
    kept.set(key, next);
    show(next);
  }
  return [value, set];
}
