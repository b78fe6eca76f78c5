import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CACHE = join(ROOT, '.cache');

function folders(): string[] {
  const under = (parent: string) =>
    existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name, 'bin')) : [];
  // Debian keeps its database servers off the PATH of ordinary users.
  return [
    ...(process.env.PATH ?? '').split(delimiter),
    '/usr/sbin',
    ...under('/usr/lib/postgresql'),
    ...under(join(CACHE, 'conda')),
  ];
}

export function findPrograms(name: string): string[] {
  return folders()
    .map((folder) => join(folder, name))
    .filter(existsSync);
}

export function findProgram(...names: string[]): string | undefined {
  return names.flatMap(findPrograms)[0];
}

/** Installs a conda-forge package into the cache, where there is a micromamba to do it. */
export function fetchPackage(name: string): void {
  const micromamba = findProgram('micromamba');
  if (!micromamba) return;
  const prefix = join(CACHE, 'conda', name);
  console.log(`Fetching ${name} from conda-forge into ${prefix}`);
  try {
    execFileSync(micromamba, ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', '--override-channels', name], {
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  } catch {
    rmSync(prefix, { recursive: true, force: true });
  }
}

export const findRedis = () => findProgram('redis-server', 'valkey-server');
export const findPostgres = () => findProgram('initdb');
export const findPgbouncer = () => findProgram('pgbouncer');
export const findMariadb = () => findProgram('mariadbd');
export const findChromium = () => findProgram('chromium', 'chromium-browser', 'google-chrome');

/** MariaDB installs itself under MySQL's name too. */
export function findMysql(): string | undefined {
  return findPrograms('mysqld').find((path) => !execFileSync(path, ['--version']).includes('MariaDB'));
}

/** One program for each major version of Redis or Valkey that is installed. */
export function findRedisKinds(): { version: string; program: string }[] {
  const kinds = [...findPrograms('redis-server'), ...findPrograms('valkey-server')].map((program) => {
    const [, name, major] = /^(\w+).* v=(\d+)/.exec(String(execFileSync(program, ['--version']))) ?? [];
    return { version: `${name} ${major}`, program };
  });
  return [...new Map(kinds.map((kind) => [kind.version, kind])).values()];
}
