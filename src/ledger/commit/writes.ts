import type { CompiledQuery } from 'kysely';
import { addTo } from '../../domain/page.js';
import type { Cells, Dialect } from '../dialects/dialect.js';
import type { Tables } from '../tables.js';

/** A row as a batch leaves it, and as it was read, unless it is new. */
export interface Edited<Row> {
  before: Row | undefined;
  after: Row;
}

/** Turns a batch's rows into a few statements. */
export class Writes {
  readonly queries: CompiledQuery[] = [];
  /** The characters in all their cells. */
  size = 0;

  constructor(private readonly dialect: Dialect) {}

  insert<Table extends keyof Tables>(table: Table, rows: Tables[Table][]): void {
    if (rows.length > 0) this.queries.push(this.dialect.insert(table, this.#measured(rows)));
  }

  /** Inserts the new rows. Of the others it writes only the cells that changed, so that no index is touched in vain. */
  save<Table extends keyof Tables>(
    table: Table,
    key: keyof Tables[Table] & string,
    edits: Iterable<Edited<Tables[Table]>>,
    saleId?: string,
  ): void {
    const added: Tables[Table][] = [];
    const byColumns = new Map<string, Cells[]>();
    for (const { before, after } of edits) {
      if (!before) {
        added.push(after);
        continue;
      }
      const cells: Cells = {};
      let columns = '';
      for (const column in after) {
        if (column !== key && after[column] === before[column]) continue;
        cells[column] = after[column] as Cells[string];
        columns += column;
      }
      if (columns !== key) addTo(byColumns, columns, cells);
    }
    for (const rows of byColumns.values())
      this.queries.push(this.dialect.update(table, key, this.#measured(rows), saleId));
    this.insert(table, added);
  }

  #measured(rows: Cells[]): Cells[] {
    for (const row of rows) {
      for (const column in row) {
        const cell = row[column];
        if (typeof cell === 'string') this.size += cell.length;
      }
    }
    return rows;
  }
}
