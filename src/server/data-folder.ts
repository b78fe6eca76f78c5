import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, Failure } from './failure.js';

export const DATABASE_FILE = 'doorbuster.db';

export const demoFolder = (data: string) => join(data, 'demo');

/** SQLite gives its side files the mode of the main one, so making that private makes them all so. */
export function privateFile(folder: string, name: string): string {
  const path = join(folder, name);
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  return path;
}

/**
 * Makes the folder and keeps other servers out of it. Returns what lets go. The lock is SQLite's, which the system
 * releases when the process dies, so a crash leaves nothing to clean up.
 */
export async function lockDataFolder(folder: string): Promise<() => void> {
  const { default: Database } = await import('better-sqlite3');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const lock = new Database(privateFile(folder, 'server.lock'), { timeout: 0 });
    lock.pragma('journal_mode = MEMORY');
    lock.exec('begin exclusive');
    return () => lock.close();
  } catch (error) {
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') {
      throw new Failure(
        `Another Doorbuster server is using the data folder ${folder}. Stop it, or give this one its own --data. ` +
          'Several instances of one shop need --redis and --database.',
      );
    }
    throw new Failure(`Cannot use the data folder ${folder}: ${causeOf(error)}. Check --data.`);
  }
}
