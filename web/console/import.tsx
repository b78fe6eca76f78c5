import { useEffect, useState } from 'preact/hooks';
import { type Args, newKey, type PlannedSale } from '../../src/client/index.js';
import { filledIn, onSubmit } from '../common/forms.js';
import { useStore } from '../common/store.js';
import { admin, useAction } from './api.js';
import { Alert, Choice, Field, money, Table, Title } from './parts.js';
import { showTime, zone } from './zone.js';

const ENCODINGS = {
  'utf-8': 'UTF-8',
  gb18030: 'GBK',
  'utf-16le': 'UTF-16',
  big5: 'Big5',
  'windows-1252': 'Windows-1252',
};
const DATE_ORDERS = { '': 'Tell from the file', dmy: 'Day first', mdy: 'Month first', ymd: 'Year first' };
const MARKS = { '': 'Tell from the file', point: 'Point: 1,299.50', comma: 'Comma: 1.299,50' };

export function Import() {
  const timeZone = useStore(zone);
  const [preview, setPreview] = useState<{ args: Args<'importSales'>; key: string; items: PlannedSale[] }>();
  const { busy, error, run } = useAction();
  const forget = () => setPreview(undefined);
  useEffect(forget, [timeZone]);

  const look = onSubmit(({ file: chosen, ...options }) =>
    run(async () => {
      forget();
      // A copy, so that what is imported is what was previewed.
      const file = new Blob([await (chosen as unknown as File).arrayBuffer()]);
      const args = { ...filledIn<Args<'importSales'>>(options), timeZone, file };
      setPreview({ args, key: newKey(), ...(await admin().importSales({ ...args, preview: true })) });
    }),
  );
  async function importAll({ args, key }: NonNullable<typeof preview>) {
    await admin().importSales(args, { key });
    location.assign('#/');
  }
  const make = () => preview && run(() => importAll(preview));

  return (
    <>
      <Title text="Import sales" />
      <form class="card stack form" onSubmit={look} onInput={forget}>
        <p class="muted">
          One sale to a row, under a header. Required: title, stock, price, currency. Optional: id, sku, listPrice,
          limitPerBuyer, holdSeconds, startsAt, endsAt, unit, description, imageUrl. Times with no offset are read in{' '}
          <strong>{timeZone}</strong>.
        </p>
        <Field label="CSV file" name="file" type="file" accept=".csv,.tsv,.txt,text/csv" required />
        <fieldset>
          <legend>How the file was saved</legend>
          <Choice label="Encoding" name="encoding" options={ENCODINGS} />
          <Choice label="Date order" name="dateOrder" options={DATE_ORDERS} />
          <Choice label="Decimal mark" name="decimalMark" options={MARKS} />
          <Field label="Currency" name="currency" maxLength={3} hint="For rows that name none" />
        </fieldset>
        <div>
          <button type="submit" aria-disabled={busy}>
            Preview
          </button>
        </div>
      </form>
      <Alert>{error?.message.split('\n')[0]}</Alert>
      {error?.errors?.length ? (
        <Table
          label="Mistakes"
          items={error.errors}
          columns={[
            ['Row', ({ row }) => row, 'number'],
            ['Column', ({ column }) => column],
            ['Mistake', ({ message }) => message],
          ]}
        />
      ) : null}
      {preview && (
        <>
          <Table
            label="Preview"
            items={preview.items}
            columns={[
              ['Title', ({ title }) => title],
              ['SKU', ({ sku }) => sku],
              ['Price', ({ price }) => money(price), 'number'],
              ['List price', ({ listPrice }) => money(listPrice), 'number'],
              ['Stock', ({ stock }) => stock, 'number'],
              ['Limit', ({ limitPerBuyer }) => limitPerBuyer, 'number'],
              ['Starts', ({ startsAt }) => showTime(startsAt), 'code'],
              ['Ends', ({ endsAt }) => showTime(endsAt), 'code'],
            ]}
          />
          <div>
            <button type="button" class="primary" aria-disabled={busy} onClick={make}>
              Import {preview.items.length} {preview.items.length === 1 ? 'sale' : 'sales'}
            </button>
          </div>
        </>
      )}
    </>
  );
}
