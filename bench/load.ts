import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { times, tokenOf } from '../test/support/client.js';
import { tempFolder } from '../test/support/daemon.js';

export const CONNECTIONS = 256;

export interface Load {
  answers: number;
  /** Answers with a status of 400 or more. */
  refusals: number;
  lost: number;
  seconds: number;
  p99Ms: number;
}

/** A file of real tokens for new buyers. Their ids are in no order, as an index would meet them in a real rush. */
export function newCrowd(buyers: number): string {
  const file = join(tempFolder(), 'tokens');
  const ids = randomBytes(buyers * 8);
  writeFileSync(file, times(buyers, (i) => tokenOf(ids.toString('hex', i * 8, i * 8 + 8))).join('\n'));
  return file;
}

export async function sendLoad(url: string, crowd: string, seconds: number, keyed = false): Promise<Load> {
  const script = join(import.meta.dirname, 'crowd.lua');
  const args = ['-t1', `-c${CONNECTIONS}`, `-d${seconds}s`, '--timeout', '10s', '-s', script, url];
  const { stdout } = await promisify(execFile)('wrk', [...args, '--', crowd, keyed ? 'keyed' : 'plain']);
  const load: Load = JSON.parse(stdout.slice(stdout.lastIndexOf('{')));
  check(load.lost === 0, `${load.lost} requests to ${url} got no answer`);
  return load;
}

/** A figure from a run that went wrong is worth nothing. */
export function check(condition: boolean, problem: string): void {
  if (!condition) throw new Error(`The benchmark is void: ${problem}`);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The most memory that the process has ever had resident. Linux only. */
export function peakMegabytes(pid: number): number {
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024);
}
