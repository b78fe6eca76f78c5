import { destination, type Logger, pino } from 'pino';

/** Drivers hang the failed command on their errors, with its password or a buyer's data. Only these fields are safe. */
function serializeError(error: unknown): unknown {
  if (!(error instanceof Error)) return String(error);
  const cause = error instanceof AggregateError ? error.errors[0] : error.cause;
  const code = 'code' in error ? error.code : undefined;
  return { type: error.name, message: error.message, code, stack: error.stack, cause: cause && serializeError(cause) };
}

/** JSON lines on standard output. */
export function createLog(level: string): Logger {
  // With a line for each request, lines are written together, in pieces that a pipe keeps whole.
  const output = destination(level === 'debug' ? { sync: true, minLength: 3500, periodicFlush: 100 } : { sync: true });
  process.once('exit', () => output.flushSync());
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: serializeError },
    },
    output,
  );
}
