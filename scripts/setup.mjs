// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.log('Installing dependencies. Where SQLite has to be compiled, this takes a few minutes.');
  execSync('npm ci --include=dev --no-audit --no-fund', { stdio: 'inherit' });
}

const builtAt = changedAt('dist/.built');
const isStale = (folder) =>
  readdirSync(folder, { recursive: true }).some((file) => changedAt(`${folder}/${file}`) > builtAt);
if (['src', 'web'].some(isStale)) {
  execSync('npm run --silent build', { stdio: 'inherit' });
}
