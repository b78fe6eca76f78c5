import type { ComponentChildren } from 'preact';
import type { Client } from '../../../src/client/index.js';
import type { Page } from '../../../src/domain/page.js';
import { useKept } from '../address.js';
import { useRead } from '../use-read.js';
import { t } from '../words/index.js';
import { Alert } from './callouts.js';

/** On a phone, a `wide` cell has no title beside it. */
export type Column<Item> = [title: string, cell: (item: Item) => ComponentChildren, kind?: 'number' | 'code' | 'wide'];
export type Refresh = () => Promise<void>;

interface Props<Item> {
  label: string;
  items: Item[] | undefined;
  columns: Column<Item>[];
}

/** An open dialog stays with its item when the rows above it change. */
const keyOf = (item: unknown, index: number) => (item as { id?: string }).id ?? index;

export function Table<Item>({ label, items, columns }: Props<Item>) {
  if (!items?.length) return <p class="card muted">{items ? t('{0}: none.', label) : t('Loading…')}</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to be able to scroll a wide table
    <section class="card table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(([title, , kind]) => (
              <th key={title} scope="col" class={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, i) => (
            <tr key={keyOf(item, i)}>
              {columns.map(([title, cell, kind]) => (
                <td key={title} class={kind} data-title={title}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

interface PagedProps<Item> {
  read(client: Client, page: { limit: number; after: string | undefined }): Promise<Page<Item>>;
  /** What `read` depends on. When it changes, the list starts again. */
  inputs?: unknown[];
  label: string;
  columns(refresh: Refresh): Column<Item>[];
}

/** One page of a list at a time. */
export function PagedTable<Item>({ read, inputs = [], label, columns }: PagedProps<Item>) {
  const about = JSON.stringify(inputs);
  const [paged, setPaged] = useKept(label, { about, cursors: [] as string[] });
  const cursors = paged.about === about ? paged.cursors : [];
  const go = (to: string[]) => setPaged({ about, cursors: to });
  const [after] = cursors;
  const { data, error, refresh } = useRead((client) => read(client, { limit: 50, after }), [about, after], 10_000);
  const next = data?.next;
  return (
    <>
      <Alert>{error}</Alert>
      {!error && <Table label={label} items={data?.items} columns={columns(refresh)} />}
      {(next || cursors.length > 0) && (
        <div class="row" data-repeats>
          <button type="button" disabled={cursors.length === 0} onClick={() => go(cursors.slice(1))}>
            {t('Previous')}
          </button>
          <button type="button" disabled={!next} onClick={() => next && go([next, ...cursors])}>
            {t('Next')}
          </button>
        </div>
      )}
    </>
  );
}
