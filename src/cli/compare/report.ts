import type { Result } from '../../lab/result.js';
import type { Cell } from '../output.js';

const HEADINGS = ['STRATEGY', 'ORDERS/S', 'P50 MS', 'P99 MS', 'OVERSOLD', 'OVER LIMIT', 'UNSOLD', ''];

export function resultRows(results: Result[]): Cell[][] {
  const rows = results.map((result): Cell[] => {
    if ('skipped' in result) return [result.strategy, ...Array(6).fill(null), `skipped: ${result.skipped}`];
    const { strategy, ordersPerSecond, p50Ms, p99Ms, oversold, overLimit, unsold } = result;
    return [strategy, ordersPerSecond, p50Ms, p99Ms, oversold, overLimit, unsold];
  });
  return [HEADINGS, ...rows];
}

/** On standard error: a line for each strategy, which on a terminal also counts up while it runs. */
export function progressOf(total: number) {
  const { stderr } = process;
  let done = 0;
  const write = (strategy: string, text: string) =>
    stderr.write(`${stderr.isTTY ? '\r\x1b[K' : ''}[${done + 1}/${total}] ${strategy}: ${text}`);
  return {
    onProgress(strategy: string, share: number): void {
      if (stderr.isTTY) write(strategy, `${Math.floor(share * 100)}%`);
    },
    onResult(result: Result): void {
      write(result.strategy, 'skipped' in result ? 'skipped\n' : `${result.orders} orders in ${result.seconds} s\n`);
      done++;
    },
    /** Before an error's message. */
    clear(): void {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}
