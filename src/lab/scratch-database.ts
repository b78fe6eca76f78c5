import { codeOf } from '../ledger/dialects/dialect.js';
import { isMysql, openDatabase, type Query } from './database.js';

async function connected<Value>(url: string, work: (query: Query) => Promise<Value>): Promise<Value> {
  const database = openDatabase(url);
  return work(database.query).finally(() => database.close());
}

/** The engine's tables have fixed names, so a run needs a schema of its own. In MySQL that is a database. */
export function scratchUrl(given: string, name: string): string {
  const url = new URL(given);
  if (isMysql(given)) url.pathname = `/${name}`;
  else url.searchParams.set('options', `${url.searchParams.get('options') ?? ''} -c search_path=${name}`.trim());
  return url.href;
}

export async function createSchema(given: string, name: string): Promise<void> {
  await connected(given, (query) =>
    query(`create schema ${name}`).catch((error) => {
      if (!['ER_DBACCESS_DENIED_ERROR', '42501'].includes(codeOf(error)) || !error.message.match(/schema|database/))
        throw error;
      const grant = isMysql(given) ? 'ALL ON `doorbuster\\_lab\\_%`.*' : 'CREATE ON DATABASE <database>';
      throw new Error(`${error.message}. The lab works in a schema of its own, so it needs: GRANT ${grant} TO <user>`);
    }),
  );
}

/** A pooler may drop the search path, and the run would then work on the shop's real tables. */
export async function checkSchema(given: string, name: string): Promise<void> {
  const current = `select ${isMysql(given) ? 'database()' : 'current_schema()'} as name`;
  const { rows } = await connected(scratchUrl(given, name), (query) => query(current));
  if (rows[0]?.name !== name)
    throw new Error("Connections do not reach the lab's own schema. Connect without a pooler");
}

export async function dropSchema(given: string, name: string): Promise<void> {
  const drop = () =>
    connected(given, (query) => query(`drop schema if exists ${name} ${isMysql(given) ? '' : 'cascade'}`));
  // It can deadlock with the last statement of a process that was just killed.
  await drop().catch(drop);
}
