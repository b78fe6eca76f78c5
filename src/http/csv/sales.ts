import Type from 'typebox';
import type { QueryOf } from '../../contract/operations.js';
import { SaleDraft } from '../../contract/schemas/sale.js';
import type { Mistake } from '../../contract/types.js';
import { decimalsOf } from '../../domain/money.js';
import { Refusal } from '../../domain/refusal.js';
import type { NewSale } from '../../domain/sale.js';
import type { Engine } from '../../engine/engine.js';
import { RequestError } from '../problems.js';
import { bodyReader } from '../validation.js';
import { readTerms } from '../views/sale.js';
import { Numbers } from './numbers.js';
import { CellError, readTable, type Table } from './table.js';
import { Times } from './times.js';

type ImportOptions = QueryOf<'importSales'>;

/** Each column's other names. Letter case, spaces and underscores do not matter. */
const COLUMNS = {
  id: ['sale id', '编号', '活动编号'],
  title: ['name', '标题', '名称', '商品名称'],
  sku: ['货号', '商品编码'],
  stock: ['库存'],
  price: ['价格', '秒杀价'],
  currency: ['币种', '货币'],
  listPrice: ['原价'],
  limitPerBuyer: ['limit', '限购', '每人限购'],
  holdSeconds: ['保留秒数'],
  startsAt: ['start', 'starts', 'start time', '开始时间'],
  endsAt: ['end', 'ends', 'end time', '结束时间'],
  unit: ['单位', '规格'],
  description: ['描述'],
  imageUrl: ['image', '图片'],
  visibility: [],
  showStock: ['显示库存'],
  askFor: [],
  shards: [],
  groupId: ['group', '分组'],
  waitlist: ['候补'],
  allocation: [],
};
type Field = keyof typeof COLUMNS;
type Row = Table<Field>['rows'][number];

const REQUIRED = ['title', 'stock', 'price'] as const;
const checkFields = bodyReader(Type.Partial(SaleDraft));

function code(cell: string): string {
  if (/^\d([.,]\d+)?E\+\d+$/i.test(cell))
    throw new CellError('is a long number that the spreadsheet has rounded. Format the column as text.');
  return cell;
}

function yesOrNo(cell: string): boolean {
  if (/^(true|yes|y|1|是|wahr|vrai)$/i.test(cell)) return true;
  if (/^(false|no|n|0|否|falsch|faux)$/i.test(cell)) return false;
  throw new CellError('must be yes or no.');
}

/** Turns the rows of a sheet into sales, and finds every mistake in them. */
class SaleReader {
  readonly #numbers: Numbers;
  readonly #times: Times;

  constructor(
    private readonly table: Table<Field>,
    private readonly options: ImportOptions,
  ) {
    const cellsOf = (...fields: Field[]) =>
      table.rows.flatMap(({ cells }) => fields.flatMap((field) => cells[field] ?? []));
    this.#numbers = new Numbers(
      cellsOf('price', 'listPrice', 'stock', 'limitPerBuyer', 'holdSeconds'),
      options.decimalMark,
    );
    this.#times = new Times(cellsOf('startsAt', 'endsAt'), options.timeZone, options.dateOrder);
  }

  report({ row }: Row, field: Field, message: string): void {
    this.table.mistakes.push({ row, column: this.table.headers[field] ?? field, message });
  }

  read(row: Row): SaleDraft | undefined {
    const before = this.table.mistakes.length;
    const { currency: named = this.options.currency ?? '', ...cells } = row.cells;
    const currency = named.normalize('NFKC').toUpperCase();
    const isKnown = decimalsOf(currency) !== undefined;
    if (!isKnown)
      this.report(
        row,
        'currency',
        `${named ? `"${named}" is unknown` : 'This must be given'}. Use an ISO 4217 code, such as CNY.`,
      );
    for (const field of REQUIRED) if (!cells[field]) this.report(row, field, 'This must be given.');

    const draft = {};
    for (const [field, cell] of Object.entries(cells) as [Field, string][]) {
      if (!isKnown && (field === 'price' || field === 'listPrice')) continue;
      try {
        Object.assign(draft, checkFields({ [field]: this.#value(field, cell, currency) }));
      } catch (error) {
        if (error instanceof CellError) this.report(row, field, `"${cell.slice(0, 60)}" ${error.message}`);
        else if (error instanceof RequestError) this.report(row, field, error.message);
        else throw error;
      }
    }
    return this.table.mistakes.length === before ? (draft as SaleDraft) : undefined;
  }

  #value(field: Field, cell: string, currency: string): unknown {
    switch (field) {
      case 'id':
      case 'sku':
        return code(cell);
      case 'stock':
      case 'limitPerBuyer':
      case 'holdSeconds':
      case 'shards':
        return this.#numbers.integer(cell);
      case 'price':
      case 'listPrice':
        return this.#numbers.money(cell, currency);
      case 'startsAt':
      case 'endsAt':
        return this.#times.read(cell, field === 'endsAt');
      case 'showStock':
      case 'waitlist':
        return yesOrNo(cell);
      case 'visibility':
      case 'allocation':
        return cell.toLowerCase().replace(/[ -]/, '_');
      case 'askFor':
        return cell
          .toLowerCase()
          .split(/[\s,;]+/)
          .filter((word) => word !== 'nothing' && word !== '');
      default:
        return cell;
    }
  }
}

export async function planImport(
  { sales, groups }: Pick<Engine, 'sales' | 'groups'>,
  bytes: Buffer,
  options: ImportOptions,
): Promise<{ planned: NewSale[]; mistakes: Mistake[] }> {
  const table = readTable(bytes, options.encoding ?? 'utf-8', COLUMNS);
  const { headers, rows, mistakes } = table;
  if (Object.keys(headers).length === 0) return { planned: [], mistakes };
  const missing = [...REQUIRED, ...(options.currency ? [] : (['currency'] as const))].filter(
    (field) => !headers[field],
  );
  const advice = (field: Field) => (field === 'currency' ? ' Add it, or state the currency.' : '');
  mistakes.push(
    ...missing.map((column) => ({ row: null, column, message: `This column is missing.${advice(column)}` })),
  );
  if (rows.length === 0) mistakes.push({ row: null, column: null, message: 'There is no sale below the header.' });
  if (missing.length > 0) return { planned: [], mistakes };

  const reader = new SaleReader(table, options);
  const existing = await sales.getAll(rows.flatMap(({ cells }) => cells.id ?? []));
  const taken = new Set(existing.map(({ id }) => id));
  const groupIds = new Set((await groups.list()).map(({ id }) => id));
  const rowById = new Map<string, number>();
  const planned = rows.flatMap((row) => {
    const { id, groupId } = row.cells;
    if (groupId && !groupIds.has(groupId))
      reader.report(row, 'groupId', `"${groupId}" is not a group. Make the group first.`);
    if (id && taken.has(id)) reader.report(row, 'id', `A sale with the id "${id}" exists.`);
    if (id && rowById.has(id)) reader.report(row, 'id', `Row ${rowById.get(id)} has the same id.`);
    if (id) rowById.set(id, row.row);
    const draft = reader.read(row);
    const sale = draft && sales.plan(readTerms(draft));
    if (!(sale instanceof Refusal)) return sale ?? [];
    const { detail = '' } = sale;
    reader.report(row, (Object.keys(COLUMNS) as Field[]).find((field) => detail.startsWith(field)) ?? 'price', detail);
    return [];
  });
  return { planned, mistakes: mistakes.sort((a, b) => (a.row ?? 0) - (b.row ?? 0)) };
}
