import { useEffect, useRef } from 'preact/hooks';
import type { AdminSale } from '../../src/client/index.js';
import { toDecimal } from '../../src/domain/money.js';
import { writeClaims } from '../../src/domain/requirements.js';
import { DETAIL_FIELDS } from '../../src/domain/sale.js';
import { useStore } from '../common/store.js';
import { CheckoutFields } from './checkout-fields.js';
import { tell } from './parts/callouts.js';
import { Check, Choice, Field, Lines } from './parts/fields.js';
import { PictureField } from './picture-field.js';
import { t, word } from './words/index.js';
import { LABELS } from './words/labels.js';
import { toInput, zone } from './zone.js';

export const VISIBILITIES = { public: t('Public'), unlisted: t('Unlisted: by link only'), draft: t('Draft: hidden') };
const ALLOCATIONS = { first_come: t('First come, first served'), draw: t('A draw at the start') };

interface Props {
  /** Where the fields start from. */
  sale: AdminSale | undefined;
  isNew: boolean;
  groups: [id: string, title: string][];
  onRetime(name: string): void;
}

export function SaleFields({ sale, isNew, groups, onRetime }: Props) {
  const zoneName = useStore(zone);
  const hasTypedTime = useRef(false);
  useEffect(() => {
    if (hasTypedTime.current) tell(t('The times that you typed stay as they are, and are now read in {0}.', zoneName));
  }, [zoneName]);
  const named = (name: keyof typeof LABELS) => ({ name, label: LABELS[name] });
  const text = (name: 'title' | 'sku' | 'unit' | 'description' | 'checkoutUrl') => ({
    ...named(name),
    defaultValue: sale?.[name] ?? '',
  });
  const count = (name: 'limitPerBuyer' | 'holdSeconds' | 'checkoutRate' | 'maxUnpaidHolds', usual: number) =>
    ({ ...named(name), type: 'number', min: 1, defaultValue: String(sale ? (sale[name] ?? '') : usual) }) as const;
  const flag = (name: 'test' | 'waitlist' | 'needsCode' | 'needsChallenge') => ({
    ...named(name),
    defaultChecked: sale?.[name],
  });
  const time = (name: 'startsAt' | 'endsAt') =>
    ({
      name,
      label: `${LABELS[name]} (${zoneName})`,
      type: 'datetime-local',
      step: 1,
      defaultValue: isNew ? '' : toInput(sale?.[name]),
      onInput() {
        hasTypedTime.current = true;
        onRetime(name);
      },
    }) as const;
  return (
    <>
      <fieldset>
        <legend>{t('Item')}</legend>
        <Field {...text('title')} required maxLength={200} />
        {isNew && <Field {...named('id')} maxLength={64} hint={t('Part of its address. Made for you if empty.')} />}
        <Field {...text('sku')} maxLength={100} />
        <Field {...text('unit')} maxLength={100} placeholder={t('box of 6')} />
        <PictureField name="imageUrl" first={sale?.imageUrl ?? ''} />
        <Field
          {...named('tags')}
          defaultValue={sale?.tags.join(', ')}
          hint={t('Between commas. Sales with one tag can be changed together.')}
        />
        <Lines {...text('description')} maxLength={5000} />
        {isNew && <Check {...flag('test')} label={t('A test sale: paid in the sandbox, and never counted')} />}
      </fieldset>
      <fieldset>
        <legend>{t('Price and stock')}</legend>
        <Field
          name="price"
          label={isNew ? LABELS.price : `${LABELS.price} (${sale?.price.currency})`}
          required
          inputMode="decimal"
          placeholder="99.00"
          defaultValue={sale && toDecimal(sale.price)}
        />
        <Field
          {...named('listPrice')}
          inputMode="decimal"
          defaultValue={sale?.listPrice ? toDecimal(sale.listPrice) : ''}
        />
        {isNew && (
          <Field {...named('currency')} required maxLength={3} placeholder="CNY" defaultValue={sale?.price.currency} />
        )}
        {isNew && <Field {...named('stock')} type="number" min={0} required defaultValue={sale?.stock.toString()} />}
        <Field {...count('limitPerBuyer', 1)} required />
        <Field {...count('holdSeconds', 900)} required />
      </fieldset>
      <fieldset>
        <legend>{t('When')}</legend>
        {/* A copy is as a rule for another day, and must not open by an oversight. */}
        <Field {...time('startsAt')} required={Boolean(sale)} hint={sale ? undefined : t('Now, if empty')} />
        <Field {...time('endsAt')} hint={t('Never, if empty')} />
        <Field
          {...named('eraseAfterDays')}
          type="number"
          min={0}
          defaultValue={sale?.eraseAfterDays?.toString()}
          hint={t('Never, if empty')}
        />
      </fieldset>
      <CheckoutFields sale={sale} />
      <fieldset>
        <legend>{t('Who gets it')}</legend>
        <Choice {...named('allocation')} value={sale?.allocation} options={ALLOCATIONS} />
        <Choice {...named('groupId')} value={sale?.groupId ?? ''} options={[['', t('None')], ...groups]} />
        <Check {...flag('waitlist')} />
      </fieldset>
      <fieldset>
        <legend>{t('Who may buy')}</legend>
        <Lines
          {...named('requires')}
          rows={2}
          defaultValue={writeClaims(sale?.requires ?? {}).join('\n')}
          hint={t('One on each line, such as tier=gold,platinum. Anyone, if empty.')}
        />
        <Field {...count('maxUnpaidHolds', 3)} max={100} hint={t('No limit, if empty')} />
        <Check {...flag('needsCode')} />
        <Check {...flag('needsChallenge')} />
      </fieldset>
      <fieldset>
        <legend>{t("The shop's own checkout")}</legend>
        <Field {...text('checkoutUrl')} type="url" hint={t('None, if empty')} />
        <Field {...count('checkoutRate', 10)} required />
      </fieldset>
      <fieldset>
        <legend>{t("Buyer's page")}</legend>
        <Choice {...named('visibility')} value={sale?.visibility} options={VISIBILITIES} />
        <div class="row wide">
          <Check {...named('showStock')} defaultChecked={sale?.showStock ?? true} />
          {DETAIL_FIELDS.map((detail) => (
            <Check
              key={detail}
              label={t('Ask for {0}', word(detail))}
              name={`ask-${detail}`}
              defaultChecked={sale?.askFor.includes(detail) ?? detail !== 'email'}
            />
          ))}
        </div>
      </fieldset>
    </>
  );
}
