import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components that show it. */
export class Store<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, show] = useState(store.value);
  useLayoutEffect(() => store.subscribe(show), [store]);
  return store.value;
}
