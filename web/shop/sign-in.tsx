import { Dialog } from '../common/dialog.js';
import { onSubmit } from '../common/forms.js';
import { inTab } from '../common/storage.js';
import { Store, useStore } from '../common/store.js';
import { api, config, PATIENTLY } from './api.js';
import { awaitedAddress, EmailSignIn } from './email-sign-in.js';
import { t } from './page-words.js';
import { signIn } from './session.js';
import { useAction } from './use-action.js';

const isAsking = new Store(awaitedAddress() !== null);

function close(): void {
  inTab.set('code-for', null);
  isAsking.set(false);
}

export function askToSignIn(): void {
  const loginUrl = config.value?.loginUrl;
  if (!loginUrl) {
    isAsking.set(true);
    return;
  }
  const login = new URL(loginUrl);
  login.searchParams.set('return_to', location.origin + location.pathname + location.search);
  location.assign(login.href);
}

function SignInForm() {
  const isDemo = config.value?.demo;
  const { busy, callout, run } = useAction();
  async function signInAs(name: string): Promise<string | undefined> {
    if (name === '') return t.fillIn(t.demoName);
    signIn((await api.signInToDemo({ name }, PATIENTLY)).token);
    close();
    return undefined;
  }
  return (
    <form class="stack" onSubmit={onSubmit(({ name = '' }) => run(() => signInAs(name.trim())))}>
      <p class="muted">{isDemo ? t.demoHint : t.noSignIn}</p>
      {isDemo && (
        <label>
          <span>{t.demoName}</span>
          <input name="name" required maxLength={60} autocomplete="nickname" />
        </label>
      )}
      <p role="status" class="callout">
        {callout?.text}
      </p>
      <div class="row">
        {isDemo && (
          <button type="submit" class="primary" aria-disabled={busy}>
            {t.signIn}
          </button>
        )}
        <button type="button" onClick={close}>
          {t.close}
        </button>
      </div>
    </form>
  );
}

export function SignInDialog() {
  const known = useStore(config);
  if (!useStore(isAsking) || !known) return null;
  return (
    <Dialog title={t.signIn} onClose={close}>
      {known.emailSignIn ? <EmailSignIn close={close} /> : <SignInForm />}
    </Dialog>
  );
}
