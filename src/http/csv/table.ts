import { parse } from 'csv-parse/sync';
import type { Mistake } from '../../contract/types.js';
import { isStorable } from '../../domain/ids.js';

export const MAX_CSV_BYTES = 1_048_576;
export const MAX_ROWS = 1000;
/** Blank ones too. The parser is slow over a row of another width than the first. */
const MAX_LINES = 5000;
const MAX_COLUMNS = 200;
const HEADER_WITHIN_CHARACTERS = 65_536;
const MAX_ROWS_ABOVE_HEADER = 20;

export interface Table<Field extends string> {
  /** Each field's header, as the file spells it. */
  headers: Partial<Record<Field, string>>;
  rows: { row: number; cells: Partial<Record<Field, string>> }[];
  mistakes: Mistake[];
}

const fold = (header: string) =>
  header
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_*:-]/g, '');

function letterOf(index: number): string {
  return (index < 26 ? '' : letterOf(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** `="007"` is how people keep a spreadsheet from reading a code as a number. */
const tidy = (cell: string) =>
  cell
    .trim()
    .replace(/^="([^"]*)"$/, '$1')
    .replace(/\r\n?/g, '\n');

function records(text: string, delimiter: string, to: number, mayBeCut = false): string[][] {
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: delimiter !== '\t' };
  // Rows of nothing but delimiters at the end of a sheet can be very many, and so can empty columns.
  const trimmed = text.replace(/(?<![\s,;])[\s,;]+$/, '');
  return parse(trimmed, {
    ...lenient,
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    to,
    skip_records_with_error: mayBeCut,
  });
}

/** The header is the early row in which some delimiter gives the most known names. */
function findHeader(
  text: string,
  isKnown: (cell: string) => boolean,
): { delimiter: string; index: number } | undefined {
  const candidates = [',', ';', '\t', '|'].flatMap((delimiter) =>
    records(text.slice(0, HEADER_WITHIN_CHARACTERS), delimiter, MAX_ROWS_ABOVE_HEADER + 1, true).map(
      (cells, index) => ({
        delimiter,
        index,
        known: cells.filter(isKnown).length,
      }),
    ),
  );
  return candidates.filter(({ known }) => known >= 2).sort((a, b) => b.known - a.known)[0];
}

/** Reads a sheet whose columns go by these names. Blank cells and rows are left out. */
export function readTable<Field extends string>(
  bytes: Buffer,
  encoding: string,
  names: Record<Field, string[]>,
): Table<Field> {
  const table: Table<Field> = { headers: {}, rows: [], mistakes: [] };
  const report = (row: number | null, column: string | null, message: string) => {
    table.mistakes.push({ row, column, message });
    return table;
  };
  const fieldByName = new Map(
    (Object.keys(names) as Field[]).flatMap((field) => [field, ...names[field]].map((name) => [fold(name), field])),
  );

  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return report(
      null,
      null,
      `The file is not CSV text in ${encoding}. Save it as "CSV UTF-8", or state its encoding, such as gbk, utf-16le or windows-1252.`,
    );
  }
  if (!isStorable(text))
    return report(
      null,
      null,
      'The file holds NUL characters. Save it as "CSV UTF-8", or state its encoding, such as utf-16le.',
    );

  const header = findHeader(text, (cell) => fieldByName.has(fold(cell)));
  if (!header)
    return report(
      null,
      null,
      `None of the first ${MAX_ROWS_ABOVE_HEADER + 1} rows is a header, such as: title,stock,price,currency`,
    );
  let all: string[][];
  try {
    all = records(text, header.delimiter, MAX_LINES + 1);
  } catch (error) {
    return report(
      Number((error as { records: number }).records) + 1,
      null,
      'A quotation mark is opened here and never closed.',
    );
  }

  if (all.length > MAX_LINES)
    return report(MAX_LINES + 1, null, `A file can have at most ${MAX_ROWS} sales, in ${MAX_LINES} rows.`);

  const titles = (all[header.index] ?? []).map(tidy);
  if (titles.slice(MAX_COLUMNS).some(Boolean))
    return report(header.index + 1, null, `There are more than ${MAX_COLUMNS} columns.`);
  const fields = titles.slice(0, MAX_COLUMNS).map((title) => {
    const field = fieldByName.get(fold(title));
    if (title && !field)
      report(header.index + 1, title, `This is not a column of a sale. They are: ${Object.keys(names).join(', ')}.`);
    if (field && table.headers[field])
      report(header.index + 1, title, `This is the same column as "${table.headers[field]}".`);
    if (field) table.headers[field] = title;
    return field;
  });

  for (const [index, record] of all.entries()) {
    const values = record.map(tidy);
    if (index <= header.index || !values.some(Boolean)) continue;
    if (table.rows.length === MAX_ROWS) return report(index + 1, null, `A file can have at most ${MAX_ROWS} sales.`);
    const stray = values.findIndex((value, i) => value && !titles[i]);
    if (stray >= 0) {
      report(
        index + 1,
        letterOf(stray),
        `This cell has no header. If a value holds "${header.delimiter}", put it in quotation marks.`,
      );
    }
    const cells = Object.fromEntries(fields.flatMap((field, i) => (field && values[i] ? [[field, values[i]]] : [])));
    table.rows.push({ row: index + 1, cells: cells as Partial<Record<Field, string>> });
  }
  return table;
}

/** Thrown by the reader of one cell. Its message follows the cell's text. */
export class CellError extends Error {}
