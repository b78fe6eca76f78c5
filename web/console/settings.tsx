import { useState } from 'preact/hooks';
import type { Brand } from '../../src/client/index.js';
import { type Fields, onSubmit } from '../common/forms.js';
import { useUnsaved } from './address.js';
import { admin } from './api.js';
import { EraseBuyer } from './erase-buyer.js';
import { Confirm } from './parts/buttons.js';
import { Alert, tell } from './parts/callouts.js';
import { Field } from './parts/fields.js';
import { Title } from './parts/text.js';
import { PictureField } from './picture-field.js';
import { useAction } from './use-action.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { showTime, zone } from './zone.js';

const USUAL_COLOR = '#d62516';
const TEXTS = ['name', 'logoUrl', 'contact', 'termsUrl', 'privacyUrl'] as const;

function BrandForm({ brand: first }: { brand: Brand }) {
  const [brand, setBrand] = useState(first);
  const setUnsaved = useUnsaved();
  const { busy, error, run } = useAction();
  async function save(fields: Fields) {
    const typed = [
      ...TEXTS.map((name) => [name, fields[name]?.trim() || null]),
      ['color', fields.color === USUAL_COLOR ? null : fields.color],
    ];
    const changed = typed.filter(([name, value]) => value !== brand[name as keyof Brand]);
    await admin().editBrand({ ...Object.fromEntries(changed), timeZone: zone.value });
    setBrand({ ...brand, ...Object.fromEntries(changed) });
    setUnsaved(false);
    tell(t('Your changes are saved.'));
  }
  const text = (name: (typeof TEXTS)[number]) => ({ name, label: LABELS[name], defaultValue: first[name] ?? '' });
  return (
    <form
      class="card stack form"
      onInput={() => setUnsaved(true)}
      onSubmit={onSubmit((fields) => run(() => save(fields)))}
    >
      <fieldset>
        <legend>{t("Buyer's page")}</legend>
        <Field {...text('name')} maxLength={60} />
        <Field
          name="color"
          label={LABELS.color}
          type="color"
          defaultValue={first.color ?? USUAL_COLOR}
          hint={t('A light one is darkened, so that text can be read.')}
        />
        <PictureField name="logoUrl" first={first.logoUrl ?? ''} />
        <Field {...text('contact')} maxLength={200} hint={t('An email address also gets the replies to mail.')} />
        <Field {...text('termsUrl')} type="url" />
        <Field {...text('privacyUrl')} type="url" />
      </fieldset>
      <p class="muted">{t('Once this is saved, times in mail are those of {0}.', zone.value)}</p>
      <Alert>{error}</Alert>
      <div>
        <button type="submit" class="primary" aria-disabled={busy}>
          {t('Save changes')}
        </button>
      </div>
    </form>
  );
}

function Mail() {
  const { data, error } = useRead((client) => client.getMailStatus(), [], 5000);
  async function sendTest({ email = '' }: Fields) {
    await admin().sendTestMail({ email });
    return t('The mail server has taken it.');
  }
  return (
    <section class="card stack form">
      <h2>{t('Mail')}</h2>
      <Alert>{error}</Alert>
      {data?.isSetUp === false && (
        <p>{t('No mail is sent. To send some, start the server with DOORBUSTER_SMTP and --mail-from.')}</p>
      )}
      {data?.lastFailure && (
        <p class="callout">{t('Last failure, at {0}: {1}', showTime(data.lastFailure.at), data.lastFailure.message)}</p>
      )}
      {data?.isSetUp && (
        <div class="row">
          <span>{t('Waiting to be sent: {0}', data.waiting.toLocaleString())}</span>
          <Confirm label={t('Send a test')} act={sendTest}>
            <Field label={LABELS.email} name="email" type="email" required />
          </Confirm>
        </div>
      )}
    </section>
  );
}

export function SignInWarning() {
  const { data } = useRead((client) => client.getConfig(), [], null);
  return data?.hasSignIn === false ? (
    <p class="callout">
      {t(
        "Buyers cannot sign in on the buyer's page. With no shop, start the server with DOORBUSTER_SMTP, --mail-from and --sign-in email. With one, give it --login-url.",
      )}
    </p>
  ) : null;
}

export function Settings() {
  const { data, error } = useRead((client) => client.getBrand(), [], null);
  return (
    <>
      <Title text={t('Settings')}>
        <EraseBuyer />
      </Title>
      <SignInWarning />
      <Alert>{error}</Alert>
      {data && <BrandForm brand={data} />}
      <Mail />
    </>
  );
}
