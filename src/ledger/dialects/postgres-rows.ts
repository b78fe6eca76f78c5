import { CompiledQuery, sql } from 'kysely';
import { type Cell, columnsOf, type Dialect } from './dialect.js';

const typeOf = (cells: Cell[]) => (cells.some((cell) => typeof cell === 'number') ? 'bigint' : 'text');

/** Collects a statement's parameters. */
class Parameters {
  readonly values: unknown[] = [];

  add(value: unknown, type: string): string {
    return value === null ? 'null' : `$${this.values.push(value)}::${type}`;
  }
}

export const insert: Dialect['insert'] = (table, rows) => {
  const parameters = new Parameters();
  const columns = columnsOf(rows);
  const values = columns.map(([, cells]) =>
    Array.isArray(cells)
      ? `unnest(${parameters.add(cells, `${typeOf(cells)}[]`)})`
      : parameters.add(cells, typeOf([cells])),
  );
  const text = `insert into ${table} (${columns.map(([name]) => name).join()}) select ${values.join()}`;
  return CompiledQuery.raw(text, parameters.values);
};

/** Each row finds its cells in a JSON object. A join would be planned from statistics that a rush has outdated. */
export const update: Dialect['update'] = (table, key, rows, saleId) => {
  const parameters = new Parameters();
  const keys = rows.map((row) => row[key] as Cell);
  const assignments = columnsOf(rows)
    .filter(([name]) => name !== key)
    .map(([name, cells]) => {
      if (!Array.isArray(cells)) return `${name} = ${parameters.add(cells, typeOf([cells]))}`;
      const byKey = `{${cells.map((cell, i) => `${JSON.stringify(String(keys[i]))}:${JSON.stringify(cell)}`).join()}}`;
      return `${name} = (${parameters.add(byKey, 'jsonb')} ->> ${key}::text)::${typeOf(cells)}`;
    });
  const isNamed = `${key} = any(${parameters.add(keys, `${typeOf(keys)}[]`)})`;
  const inSale = saleId === undefined ? '' : `and sale_id = ${parameters.add(saleId, 'text')}`;
  return CompiledQuery.raw(`update ${table} set ${assignments.join()} where ${isNamed} ${inSale}`, parameters.values);
};

/**
 * Seeks each key, and keeps the next row if that is the one. Asked for equal values in a table that it takes to be
 * small, the planner may choose another index that starts with the same column.
 */
export const selectByKey: Dialect['selectByKey'] = (table, _index, columns) => {
  const key = (alias = '') =>
    sql.raw(
      Object.keys(columns)
        .map((name) => alias + name)
        .join(),
    );
  const lists = Object.values(columns).map((values) => sql`${values}::text[]`);
  return sql`select found.* from unnest(${sql.join(lists)}) sought (${key()}),
    lateral (select * from ${sql.table(table)} where (${key()}) >= (${key('sought.')}) order by ${key()} limit 1) found
    where (${key('found.')}) = (${key('sought.')})`;
};
