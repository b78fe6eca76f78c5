import { createHook } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

const kept: object[] = [];

/**
 * Each request makes several calls of `process.nextTick`. If a full collection finds none of its objects alive, as in an
 * idle server before a sale, V8 forgets their shape and makes them by a slow path from then on. So one is kept for good.
 */
export function keepNextTickFast(): void {
  const hook = createHook({ init: (_id, _type, _trigger, resource) => kept.push(resource) }).enable();
  process.nextTick(() => {});
  hook.disable();
}

export function tuneHeap(): void {
  // On a machine with memory to spare, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Requests that wait for a commit outlive one young collection, from which V8 concludes that all will be long-lived.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
