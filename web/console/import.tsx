import { useEffect, useRef, useState } from 'preact/hooks';
import { type Args, type ImportedSales, newKey } from '../../src/client/index.js';
import { type Fields, filledIn, onSubmit } from '../common/forms.js';
import { inTab } from '../common/storage.js';
import { useStore } from '../common/store.js';
import { admin } from './api.js';
import { ImportColumns } from './import-columns.js';
import { ImportPreview, Mistakes } from './import-preview.js';
import { Alert, tell } from './parts/callouts.js';
import { Check, Choice, Field } from './parts/fields.js';
import { Title } from './parts/text.js';
import { useAction } from './use-action.js';
import { type Failure, whyNotRead } from './words/explain.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { zone } from './zone.js';

const ENCODINGS = {
  'utf-8': 'UTF-8',
  gb18030: 'GBK',
  'utf-16le': 'UTF-16',
  big5: 'Big5',
  'windows-1252': 'Windows-1252',
};
const DATE_ORDERS = { '': t('Tell from the file'), dmy: t('Day first'), mdy: t('Month first'), ymd: t('Year first') };
const MARKS = { '': t('Tell from the file'), point: t('Point: 1,299.50'), comma: t('Comma: 1.299,50') };
const HIDDEN_ROWS = { '': t('Ask, if there are any'), read: t('Read them'), skip: t('Leave them out') };

type Layout = Pick<ImportedSales, 'columns' | 'sheets'>;

/** The same until an import succeeds, so that a second try, even after a reload, makes no sale twice. */
function importKey(): string {
  const key = inTab.get('import') ?? newKey();
  inTab.set('import', key);
  return key;
}

export function Import() {
  const timeZone = useStore(zone);
  const form = useRef<HTMLFormElement>(null);
  // What the operator has said of this file.
  const stated = useRef({ sheet: '', columns: {} as Record<string, string> });
  const [layout, setLayout] = useState<Layout>();
  const [preview, setPreview] = useState<{ args: Args<'importSales'>; plan: ImportedSales }>();
  const [refused, setRefused] = useState<Failure>();
  const latest = useRef(0);
  const { busy, error, run, clear } = useAction();

  async function look() {
    const round = ++latest.current;
    const {
      file: chosen,
      update,
      makeGroups,
      ...options
    } = Object.fromEntries(new FormData(form.current ?? undefined)) as Fields;
    clear();
    setPreview(undefined);
    setRefused(undefined);
    if (!(chosen as unknown as File).name) return;
    try {
      // A copy, so that what is imported is what was previewed.
      const bytes = await (chosen as unknown as File).arrayBuffer().catch(() => {
        throw new Error(t('The file has changed. Choose it again.'));
      });
      const args = {
        ...filledIn<Args<'importSales'>>({ ...options, sheet: stated.current.sheet }),
        column: Object.entries(stated.current.columns).map((pair) => pair.join('=')),
        update: Boolean(update),
        makeGroups: Boolean(makeGroups),
        timeZone,
        file: new Blob([bytes]),
      };
      const plan = await admin().importSales({ ...args, preview: true });
      if (round !== latest.current) return;
      setLayout(plan);
      setPreview({ args, plan });
    } catch (failure) {
      if (round !== latest.current) return;
      const { columns = [], sheets = [] } = (failure as Failure).problem ?? {};
      setLayout({ columns, sheets });
      setRefused(failure as Failure);
    }
  }
  useEffect(() => void look(), [timeZone]);

  function state(sheet: string, columns: Record<string, string>) {
    stated.current = { sheet, columns };
    void look();
  }
  function forgetFile() {
    stated.current = { sheet: '', columns: {} };
    setLayout(undefined);
  }
  async function importAll(args: Args<'importSales'>) {
    const { items, updated } = await admin().importSales(args, { key: importKey() });
    inTab.set('import', null);
    tell(t('Imported. New sales: {0}. Updated: {1}.', items.length, updated.length));
    location.assign('#/');
  }
  const { sheet, columns } = stated.current;
  const count = preview ? preview.plan.items.length + preview.plan.updated.length : 0;

  return (
    <>
      <Title text={t('Import sales')} />
      <form ref={form} class="card stack form" onChange={look} onSubmit={onSubmit(look)}>
        <p class="muted">
          {t(
            'One sale to a row, under a header. It needs a title, a stock, a price and a currency. Times with no offset are read in {0}.',
            timeZone,
          )}
        </p>
        <Field
          label={t('Workbook or CSV file')}
          name="file"
          type="file"
          accept=".xlsx,.csv,.tsv,.txt"
          required
          onClick={({ currentTarget }) => {
            // Or choosing the same file again, once it is mended, would not count as a change.
            currentTarget.value = '';
            void look();
          }}
          onChange={forgetFile}
        />
        <Check label={t('Update the sales that rows name by id or SKU')} name="update" />
        <Check label={t('Make the groups that rows name')} name="makeGroups" />
        <fieldset>
          <legend>{t('How the file was saved')}</legend>
          <Field label={LABELS.currency} name="currency" maxLength={3} hint={t('For rows that name none')} />
          <Choice label={t('Date order')} name="dateOrder" options={DATE_ORDERS} />
          <Choice label={t('Decimal mark')} name="decimalMark" options={MARKS} />
          <Choice label={t('Encoding of a CSV file')} name="encoding" options={ENCODINGS} />
          <Choice label={t('Hidden rows')} name="hiddenRows" options={HIDDEN_ROWS} />
        </fieldset>
        <div>
          <button type="submit">{t('Preview')}</button>
        </div>
      </form>
      {layout && layout.sheets.length > 1 && (
        <div class="filters">
          <Choice
            label={t('Sheet')}
            options={[['', t('Tell from the file')], ...layout.sheets.map((name): [string, string] => [name, name])]}
            onChoose={(name) => state(name, {})}
          />
        </div>
      )}
      {layout && layout.columns.length > 0 && (
        <ImportColumns columns={layout.columns} stated={columns} state={(all) => state(sheet, all)} />
      )}
      {refused &&
        (refused.errors?.length ? <Mistakes errors={refused.errors} /> : <Alert>{whyNotRead(refused)}</Alert>)}
      {preview && (
        <>
          <ImportPreview plan={preview.plan} />
          <Alert>{error}</Alert>
          <div>
            <button
              type="button"
              class="primary"
              aria-disabled={busy}
              onClick={() => run(() => importAll({ ...preview.args, previewed: preview.plan.digest }))}
            >
              {count === 1 ? t('Import 1 sale') : t('Import {0} sales', count)}
            </button>
          </div>
        </>
      )}
    </>
  );
}
