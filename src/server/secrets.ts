import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, Failure } from './failure.js';

export const ADMIN_TOKEN = { variable: 'DOORBUSTER_ADMIN_TOKEN', file: 'admin-token' };
export const JWT_SECRET = { variable: 'DOORBUSTER_JWT_SECRET', file: 'jwt-secret' };
export const ENCRYPTION_KEY = 'DOORBUSTER_ENCRYPTION_KEY';

/** White space around the secret, such as the line break that an editor adds, is not part of it. */
export function readSecretFile(path: string, name: string): string {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)).trim();
  } catch (error) {
    throw new Failure(`${name}: cannot read ${path} as UTF-8 text: ${causeOf(error)}.`);
  }
  if (text === '') throw new Failure(`${name}: ${path} is empty.`);
  if (text.includes('\0')) throw new Failure(`${name}: ${path} holds NUL bytes. Save it as UTF-8, not UTF-16.`);
  return text;
}

/** A secret from its variable, or from the file that its `_FILE` twin names. */
export function givenSecret(variable: string): string | undefined {
  const { [variable]: value, [`${variable}_FILE`]: path } = process.env;
  if (value && path) throw new Failure(`Set ${variable} or ${variable}_FILE, not both.`);
  return path ? readSecretFile(path, `${variable}_FILE`) : value || undefined;
}

/** Generated at the first start. The caller holds the folder's lock. */
export function storedSecret(folder: string, { file }: { file: string }): string {
  const path = join(folder, file);
  if (!existsSync(path)) {
    writeFileSync(`${path}.new`, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  }
  return readSecretFile(path, '--data');
}
