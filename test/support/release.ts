import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './daemon.js';
import { ROOT } from './programs.js';

/** One released commit for each version of the stored formats. */
export const RELEASES = { '0.1.0': 'f745c90' };

/** False in a shallow clone, and in a copy of the files alone. */
export function hasCommit(commit: string): boolean {
  const isThere = spawnSync('git', ['cat-file', '-e', commit], { cwd: ROOT }).status === 0;
  if (!isThere) console.warn(`Skipping the upgrade from ${commit}, which is not in this copy's history`);
  return isThere;
}

/** Builds the server as it was released, with today's dependencies and pages. Returns its command. `@fastify/cors` is kept for this alone. */
export function buildRelease(commit: string): string {
  const folder = tempFolder();
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: folder });
  const files = ['src', 'package.json', 'tsconfig.json', 'tsconfig.build.json'];
  run('git', '-C', ROOT, 'archive', '--output', join(folder, 'release.tar'), commit, ...files);
  run('tar', 'xf', 'release.tar');
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  run(join(ROOT, 'node_modules/.bin/tsc'), '-p', 'tsconfig.build.json', '--noCheck', '--declaration', 'false');
  for (const file of readdirSync(join(folder, 'src'), { recursive: true, encoding: 'utf8' })) {
    if (file.endsWith('.lua')) cpSync(join(folder, 'src', file), join(folder, 'dist', file));
  }
  symlinkSync(join(ROOT, 'dist/web'), join(folder, 'dist/web'));
  return join(folder, 'dist/cli/main.js');
}
