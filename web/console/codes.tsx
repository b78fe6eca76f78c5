import { useState } from 'preact/hooks';
import { type AdminSale, allOf } from '../../src/client/index.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Confirm } from './parts/buttons.js';
import { Alert } from './parts/callouts.js';
import { Field, Lines } from './parts/fields.js';
import { PagedTable } from './parts/table.js';
import { readList } from './typed.js';
import { useAction } from './use-action.js';
import { whyNotRead } from './words/explain.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';

export function Codes({ sale: { id: saleId, needsCode } }: { sale: AdminSale }) {
  const [shown, setShown] = useState<string[]>();
  const [changes, setChanges] = useState(0);
  const copying = useAction();
  async function add(given: { codes: string[] } | { count: number }, { uses }: Fields, key: string) {
    setShown((await admin().addCodes({ saleId, ...given, uses: Number(uses) }, { key })).codes);
    setChanges(changes + 1);
  }
  const showUnused = async () =>
    setShown(
      (await allOf(admin().listCodes, { saleId })).filter(({ uses, used }) => used < uses).map(({ code }) => code),
    );
  const uses = <Field label={LABELS.uses} name="uses" type="number" min={0} required defaultValue="1" />;
  return (
    <>
      {!needsCode && <p class="callout">{t('This sale does not ask for a code. Turn that on under Edit.')}</p>}
      <div class="row">
        <Confirm label={t('Make codes')} act={(fields, key) => add({ count: Number(fields.count) }, fields, key)}>
          <Field label={LABELS.count} name="count" type="number" min={1} max={10_000} required />
          {uses}
        </Confirm>
        <Confirm
          label={t('Add your own')}
          act={async (fields, key) => add({ codes: readList(fields.codes) }, fields, key)}
        >
          <Lines
            label={LABELS.codes}
            name="codes"
            required
            hint={t('One on each line. To stop a code, add it again for 0 buyers.')}
          />
          {uses}
        </Confirm>
        <button type="button" onClick={() => copying.run(showUnused)}>
          {t('Show all that are left')}
        </button>
      </div>
      <Alert>{copying.failure && whyNotRead(copying.failure)}</Alert>
      {shown && (
        <Lines
          label={t('To copy ({0})', shown.length)}
          readOnly
          rows={5}
          value={shown.join('\n')}
          onFocus={(event) => event.currentTarget.select()}
        />
      )}
      <PagedTable
        inputs={[changes]}
        read={(client, page) => client.listCodes({ saleId, ...page })}
        label={LABELS.codes}
        columns={() => [
          [t('Code'), ({ code }) => code, 'code'],
          [t('Admits'), (code) => code.uses, 'number'],
          [t('Used'), ({ used }) => used, 'number'],
        ]}
      />
    </>
  );
}
