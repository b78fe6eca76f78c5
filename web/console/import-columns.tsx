import type { ImportedSales } from '../../src/client/index.js';
import { IMPORT_FIELDS } from '../../src/contract/import-columns.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';

const IGNORE = 'ignore';

interface Props {
  columns: ImportedSales['columns'];
  /** What the operator has said to read columns as, by their letters. */
  stated: Record<string, string>;
  state(all: Record<string, string>): void;
}

/** Which column is read as what. */
export function ImportColumns({ columns, stated, state }: Props) {
  const nameOf = ({ letter, header }: Props['columns'][number]) => `${letter}: ${header}`;
  const unused = columns.filter(({ field }) => field === null);
  function choose(letter: string, field: string) {
    const others = Object.entries(stated).map(([key, was]) => [key, was === field ? IGNORE : was]);
    state({ ...Object.fromEntries(others), [letter]: field });
  }
  return (
    <section class="card stack">
      <h2>{t('Columns')}</h2>
      <div class="columns">
        {columns.map((column) => (
          <label key={column.letter}>
            <span>{nameOf(column)}</span>
            <select
              class={column.field ? 'good' : 'muted'}
              value={stated[column.letter] ?? column.field ?? ''}
              onChange={({ currentTarget }) => choose(column.letter, currentTarget.value)}
            >
              <option value="" hidden>
                {t('Not used')}
              </option>
              <option value={IGNORE}>{t('Ignore')}</option>
              {IMPORT_FIELDS.map((field) => (
                <option key={field} value={field}>
                  {LABELS[field]}
                </option>
              ))}
            </select>
          </label>
        ))}
      </div>
      {unused.length > 0 && (
        <p class="callout">{t('Not used: {0}', unused.map(({ header, letter }) => header || letter).join(', '))}</p>
      )}
    </section>
  );
}
