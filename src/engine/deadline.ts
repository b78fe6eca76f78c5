/** Stops waiting for the work after a while. The work itself goes on. */
export function withDeadline<Result>(work: Promise<Result>, timeoutMs: number, what: string): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${what} took more than ${timeoutMs} ms`)), timeoutMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
