import { useState } from 'preact/hooks';
import { Dialog } from '../common/dialog.js';
import { onSubmit } from '../common/forms.js';
import { Store, useStore } from '../common/store.js';
import type { Config } from '../common/views.js';
import { asBuyer, codeOf, getPublic } from './api.js';
import { signIn } from './session.js';
import { problemText, t } from './words.js';

/** What the dialog says, or null while it is closed. */
const asking = new Store<'demo' | 'nowhere' | 'offline' | null>(null);

export async function askToSignIn(): Promise<void> {
  const config = await getPublic<Config>('/config').catch(() => undefined);
  if (!config?.loginUrl) return asking.set(config ? (config.demo ? 'demo' : 'nowhere') : 'offline');
  const login = new URL(config.loginUrl);
  login.searchParams.set('return_to', location.origin + location.pathname + location.search);
  location.assign(login.href);
}

export function SignInDialog() {
  const kind = useStore(asking);
  const [problem, setProblem] = useState('');
  if (!kind) return null;
  const close = () => asking.set(null);
  const submit = onSubmit(async ({ name = '' }) => {
    try {
      signIn((await asBuyer<{ token: string }>('POST', '/demo/sign-in', { name: name.trim() })).token);
      close();
    } catch (error) {
      setProblem(problemText(codeOf(error)));
    }
  });
  return (
    <Dialog title={t.signIn} onClose={close}>
      <form class="stack" onSubmit={submit}>
        <p class="muted">{{ demo: t.demoHint, nowhere: t.noSignIn, offline: t.problems.offline }[kind]}</p>
        {kind === 'demo' && (
          <label>
            <span>{t.demoName}</span>
            <input name="name" required maxLength={60} autocomplete="nickname" />
          </label>
        )}
        <p role="status" class="notice">
          {problem}
        </p>
        <div class="row">
          {kind === 'demo' && (
            <button type="submit" class="primary">
              {t.signIn}
            </button>
          )}
          <button type="button" onClick={close}>
            {t.close}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
