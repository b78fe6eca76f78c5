import { expect } from 'vitest';
import type { Measured } from '../../src/lab/result.js';
import { runCli } from '../support/instance.js';
import { runSql } from '../support/servers.js';

export const STOCK = 53;
export const CLEAN = { orders: STOCK, oversold: 0, overLimit: 0, unsold: 0 };

/** Runs the built command on a small sale, and gives its results by strategy. */
export async function compare(args: string[]): Promise<Record<string, Measured>> {
  const { code, stdout, stderr } = await runCli([
    'compare',
    '--json',
    '--stock',
    `${STOCK}`,
    '--concurrency',
    '20',
    ...args,
  ]);
  expect(code, stderr).toBe(0);
  return Object.fromEntries(JSON.parse(stdout).map((result: Measured) => [result.strategy, result]));
}

/** On MySQL these are the whole server's, and may include those of another test file's run. */
export async function labSchemas(url: string): Promise<string[]> {
  const text = "select schema_name as name from information_schema.schemata where schema_name like 'doorbuster_lab%'";
  return (await runSql<{ name: string }>(url, text)).map(({ name }) => name);
}
