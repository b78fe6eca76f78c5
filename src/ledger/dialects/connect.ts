import { type DialectAdapter, type Driver, Kysely, type QueryCompiler } from 'kysely';
import type { Db } from '../tables.js';

export function connect(driver: Driver, adapter: DialectAdapter, compiler: QueryCompiler): Db {
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => adapter,
      createQueryCompiler: () => compiler,
      createIntrospector() {
        throw new Error('The ledger knows its schema from its migrations alone');
      },
    },
  });
}
