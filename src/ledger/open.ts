import type { Dialect } from './dialects/dialect.js';
import { Ledger } from './ledger.js';
import { migrate } from './migrations.js';

export type LedgerAddress = { file: string } | { url: string };

/** Loads only the driver that the address needs. */
export async function openDialect(address: LedgerAddress): Promise<Dialect> {
  if ('file' in address) return (await import('./dialects/sqlite.js')).openSqlite(address.file);
  if (address.url.startsWith('mysql:')) return (await import('./dialects/mysql.js')).openMysql(address.url);
  return (await import('./dialects/postgres.js')).openPostgres(address.url);
}

export async function openLedger(address: LedgerAddress): Promise<Ledger> {
  const dialect = await openDialect(address);
  try {
    await migrate(dialect);
  } catch (error) {
    await dialect.close();
    throw error;
  }
  return new Ledger(dialect);
}
