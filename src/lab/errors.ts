import type { ServerName } from './strategy.js';

export class UnusableServer extends Error {
  constructor(
    readonly server: ServerName,
    cause: unknown,
  ) {
    super(rootMessage(cause));
  }
}

/** The first line of the innermost cause. A driver's error can carry a password in its other fields. */
export function rootMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause;
  return inner ? rootMessage(inner) : String(error.message.split('\n')[0]).replace(/\.$/, '');
}
