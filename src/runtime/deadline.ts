/** Stops waiting for the work after a while, or when `stop` aborts. The work itself goes on. */
export function withDeadline<Result>(
  work: Promise<Result>,
  timeoutMs: number,
  what: string,
  stop?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const tidy = () => {
      clearTimeout(timer);
      stop?.removeEventListener('abort', giveUp);
    };
    const giveUp = () => {
      tidy();
      reject(stop?.reason ?? new Error(`${what} took more than ${timeoutMs} ms`));
    };
    const timer = setTimeout(giveUp, timeoutMs);
    stop?.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(tidy);
  });
}
