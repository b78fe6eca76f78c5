import { execSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execSync('tsc -p tsconfig.build.json', { stdio: 'inherit' });
cpSync('src/gate/lua', 'dist/gate/lua', { recursive: true });
chmodSync('dist/cli/main.js', 0o755);
// Written last, so that setup.mjs does not take an interrupted build for a whole one.
writeFileSync('dist/.built', '');
