/** Ends a command with its message alone: the user can act on it, and a stack trace would be noise. */
export class Failure extends Error {
  /** Lines to list below the message. */
  readonly notes: string[];

  constructor(message: string, ...notes: string[]) {
    super(message);
    this.notes = notes;
  }
}

/** Node reports a refused connection to a name with several addresses as an AggregateError with no message. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, '');
}

/** Enough of a server's URL to recognise it, and never its password or query. */
export function withoutSecrets(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}
