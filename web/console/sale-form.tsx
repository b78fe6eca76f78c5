import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type AdminSale, allOf, newKey } from '../../src/client/index.js';
import { type Fields, onSubmit } from '../common/forms.js';
import { useUnsaved } from './address.js';
import { admin } from './api.js';
import { Alert, tell } from './parts/callouts.js';
import type { Refresh } from './parts/table.js';
import { Title } from './parts/text.js';
import { awaitsDraw, checkErasure, checkReopening, checkTimes } from './past-times.js';
import { SaleFields } from './sale-fields.js';
import { editsBetween, termsOf } from './sale-terms.js';
import { useAction } from './use-action.js';
import { useRead } from './use-read.js';
import type { Failure } from './words/explain.js';
import { t } from './words/index.js';

interface Props {
  /** The sale to edit, or to copy. */
  saleId: string | undefined;
  isNew: boolean;
  /** Awaited before the form is left. */
  onSaved?: Refresh;
}

function Form({
  sale,
  isNew,
  groups,
  onSaved,
}: Omit<Props, 'saleId'> & { sale?: AdminSale; groups: [string, string][] }) {
  const form = useRef<HTMLFormElement>(null);
  const fieldsNow = () => Object.fromEntries(new FormData(form.current ?? undefined)) as Fields;
  const opened = useRef<Fields>({});
  useLayoutEffect(() => {
    opened.current = fieldsNow();
  }, []);
  const [touched] = useState(new Set<string>());
  const [key] = useState(newKey);
  const wasUnanswered = useRef(false);
  const setUnsaved = useUnsaved();
  const { busy, error, run } = useAction();

  async function edit(before: AdminSale, fields: Fields) {
    const edits = editsBetween(opened.current, fields, touched, before.price.currency);
    await checkTimes(edits, awaitsDraw(before));
    await checkErasure(before, edits);
    if (before.state === 'ended' && edits.endsAt !== undefined) await checkReopening(edits.endsAt);
    // If the answer is lost, these may be stored, so the next try sends them even if they are back as they were.
    for (const name of Object.keys(edits)) touched.add(name);
    return admin().editSale({ saleId: before.id, ...edits });
  }

  async function create(fields: Fields) {
    const terms = termsOf(fields, fields.currency?.trim().toUpperCase() ?? '');
    // With the form's key as its id, a second press makes no second sale, even with other fields.
    const id = fields.id?.trim() || key;
    const copied = sale && { metadata: sale.metadata, shards: sale.shards };
    if (terms.allocation !== 'draw' && !wasUnanswered.current) await checkTimes(terms, false);
    try {
      return await admin().createSale(
        { ...copied, ...terms, id, stock: Number(fields.stock), test: 'test' in fields },
        { key },
      );
    } catch (failure) {
      const { code, isUndecided = false } = failure as Failure;
      if (code === 'already_exists' && wasUnanswered.current)
        throw new Error(
          t('The first press made this sale, without your later changes. Open it under Sales to edit it.'),
        );
      wasUnanswered.current ||= isUndecided;
      throw failure;
    }
  }

  async function save(fields: Fields) {
    const { id } = await (sale && !isNew ? edit(sale, fields) : create(fields));
    setUnsaved(false);
    await onSaved?.();
    tell(isNew ? t('The sale is made.') : t('Your changes are saved.'));
    location.hash = `#/sales/${id}`;
  }

  return (
    <form
      ref={form}
      class="card stack form"
      onInput={() => setUnsaved(JSON.stringify(fieldsNow()) !== JSON.stringify(opened.current))}
      onSubmit={onSubmit((fields) => run(() => save(fields)))}
    >
      <SaleFields sale={sale} isNew={isNew} groups={groups} onRetime={(name) => touched.add(name)} />
      <Alert>{error}</Alert>
      <div>
        <button type="submit" class="primary" aria-disabled={busy}>
          {isNew ? t('Create sale') : t('Save changes')}
        </button>
      </div>
    </form>
  );
}

/** Reads the sale when it opens, since what the page has shown may be seconds old. */
export function SaleForm({ saleId, ...rest }: Props) {
  const { data, error, reload } = useRead(
    (client) => Promise.all([saleId ? client.getAdminSale({ saleId }) : undefined, allOf(client.listGroups, {})]),
    [saleId],
    null,
  );
  if (data) return <Form sale={data[0]} groups={data[1].map(({ id, title }) => [id, title])} {...rest} />;
  return error ? (
    <div class="row">
      <Alert>{error}</Alert>
      <button type="button" onClick={reload}>
        {t('Try again')}
      </button>
    </div>
  ) : (
    <p class="card muted">{t('Loading…')}</p>
  );
}

export function NewSale({ copyOf }: { copyOf: string | undefined }) {
  return (
    <>
      <Title text={t('New sale')} />
      <SaleForm saleId={copyOf} isNew />
    </>
  );
}
