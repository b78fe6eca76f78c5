import { CompiledQuery } from 'kysely';
import mysql from 'mysql2';
import { type Cell, columnsOf, type Dialect } from './dialect.js';

/** MySQL wants the word before each row of a table of values. MariaDB does not, and skips such a comment. */
const ROW = '/*!80019 row*/(';

type Column = ReturnType<typeof columnsOf>[number];

/**
 * Defines the table `own`, of the columns in which the rows differ. What all share is sent once, since parsing it again
 * for each would cost the server a sixth of an insert.
 */
function ownTable(columns: Column[]): string | undefined {
  const own = columns.filter((column): column is [string, Cell[]] => Array.isArray(column[1]));
  const tuples = own[0]?.[1].map((_, i) => `${ROW}${own.map(([, cells]) => mysql.escape(cells[i])).join()})`);
  return tuples && `with own (${own.map(([name]) => `own_${name}`).join()}) as (values ${tuples.join()})`;
}

const expressionOf = ([name, cells]: Column) => (Array.isArray(cells) ? `own_${name}` : mysql.escape(cells));

export const insert: Dialect['insert'] = (table, rows) => {
  const columns = columnsOf(rows);
  const own = ownTable(columns);
  const select = `select ${columns.map(expressionOf).join()}`;
  const source = own ? `${own} ${select} from own` : select;
  return CompiledQuery.raw(`insert into ${table} (${columns.map(([name]) => name).join()}) ${source}`);
};

/** The index of each key by which rows are updated, where that is not the primary one. */
const INDEXES: Record<string, string> = {
  doorbuster_orders: 'doorbuster_orders_id',
  doorbuster_line: 'doorbuster_line_place',
  doorbuster_journal: 'doorbuster_journal_tag',
};

export const update: Dialect['update'] = (table, key, rows, saleId) => {
  const columns = columnsOf(rows);
  const changed = columns.filter(([name]) => name !== key);
  // A scan, which the planner prefers for a small table, would wait for rows that other processes hold.
  const target = `${table} force index (${INDEXES[table] ?? 'primary'})`;
  const assignments = changed.map((column) => `${column[0]} = ${expressionOf(column)}`).join();
  const inSale = saleId === undefined ? '' : `and sale_id = ${mysql.escape(saleId)}`;
  if (changed.some(([, cells]) => Array.isArray(cells))) {
    const own = `(${ownTable(columns)} select * from own) changed`;
    return CompiledQuery.raw(
      `update ${own} straight_join ${target} on ${key} = own_${key} ${inSale} set ${assignments}`,
    );
  }
  const keys = mysql.escape(rows.map((row) => row[key]));
  return CompiledQuery.raw(`update ${target} set ${assignments} where ${key} in (${keys}) ${inSale}`);
};
