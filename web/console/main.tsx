import '../common/base.css';
import './console.css';
import { render } from 'preact';
import { Bolt } from '../common/bolt.js';
import { onSubmit } from '../common/forms.js';
import { useStore } from '../common/store.js';
import { address, mayLeave } from './address.js';
import { adminToken, clientWith } from './api.js';
import { Blocklist } from './blocklist.js';
import { Finance } from './finance.js';
import { GroupPage, Groups } from './groups.js';
import { Import } from './import.js';
import { Keys } from './keys.js';
import { OrderPage } from './order.js';
import { FindOrders } from './orders.js';
import { ignoreDoubleClicks } from './parts/buttons.js';
import { Alert, Callouts } from './parts/callouts.js';
import { Field } from './parts/fields.js';
import { Title } from './parts/text.js';
import { Refunds } from './refunds.js';
import { Sale } from './sale.js';
import { NewSale } from './sale-form.js';
import { Sales } from './sales.js';
import { Settings } from './settings.js';
import { useAction } from './use-action.js';
import { Webhooks } from './webhooks.js';
import { whyNotRead } from './words/explain.js';
import { LANGUAGES, language, switchLanguage, t } from './words/index.js';
import { ZonePicker, zone } from './zone.js';

const SECTIONS = {
  '': t('Sales'),
  groups: t('Groups'),
  orders: t('Orders'),
  refunds: t('Refunds'),
  finance: t('Finance'),
  blocklist: t('Blocklist'),
  webhooks: t('Webhooks'),
  keys: t('Keys'),
  settings: t('Settings'),
};
function SignIn() {
  const { busy, failure, run } = useAction();
  async function check(token: string) {
    if (!/^[ -~]+$/.test(token)) throw new Error('This is not the admin token or a key of this server.');
    await clientWith(token).listAdminSales({ limit: 1 });
    adminToken.set(token);
  }
  return (
    <form class="card stack sign-in" onSubmit={onSubmit(({ token = '' }) => run(() => check(token.trim())))}>
      <Title text={t('Sign in')} />
      <Field
        label={t('Admin token')}
        name="token"
        type="password"
        required
        autocomplete="current-password"
        hint={t("Your own key, DOORBUSTER_ADMIN_TOKEN, or the file admin-token in the server's data folder")}
      />
      <Alert>{failure && whyNotRead(failure)}</Alert>
      <button type="submit" class="primary" aria-disabled={busy}>
        {t('Sign in')}
      </button>
    </form>
  );
}

function View({ section, id, tab }: Record<'section' | 'id' | 'tab', string | undefined>) {
  if (section === 'sales' && id) return <Sale key={id} saleId={id} tab={tab} />;
  if (section === 'orders') return id ? <OrderPage key={id} orderId={id} /> : <FindOrders />;
  if (section === 'refunds') return <Refunds />;
  if (section === 'finance') return <Finance />;
  if (section === 'webhooks') return <Webhooks />;
  if (section === 'blocklist') return <Blocklist />;
  if (section === 'settings') return <Settings />;
  if (section === 'keys') return <Keys />;
  if (section === 'groups') return id ? <GroupPage key={id} groupId={id} /> : <Groups />;
  if (section === 'import') return <Import />;
  return section === 'new' ? <NewSale key={id} copyOf={id} /> : <Sales />;
}

function App() {
  const isSignedIn = useStore(adminToken) !== '';
  const [, section = '', id, tab] = useStore(address).split('/');
  useStore(zone);
  const current = section in SECTIONS ? section : '';
  return (
    <>
      <header>
        <div class="row">
          <a class="brand" href="#/">
            <Bolt />
            Doorbuster
          </a>
          {isSignedIn && (
            <>
              <nav aria-label={t('Sections')}>
                {Object.entries(SECTIONS).map(([name, label]) => (
                  <a key={name} href={`#/${name}`} aria-current={name === current ? 'page' : undefined}>
                    {label}
                  </a>
                ))}
              </nav>
              <ZonePicker />
              <button type="button" class="plain" onClick={async () => (await mayLeave()) && adminToken.set('')}>
                {t('Sign out')}
              </button>
            </>
          )}
          <select
            aria-label="Language 语言"
            class="language"
            value={language}
            onChange={(event) => switchLanguage(event.currentTarget.value)}
          >
            {Object.entries(LANGUAGES).map(([tag, name]) => (
              <option key={tag} value={tag}>
                {name}
              </option>
            ))}
          </select>
        </div>
      </header>
      <main class="stack">
        {isSignedIn ? <View section={section} id={id} tab={tab} /> : <SignIn />}
        <Callouts />
      </main>
    </>
  );
}

document.documentElement.lang = language;
ignoreDoubleClicks();
render(<App />, document.getElementById('app') as HTMLElement);
