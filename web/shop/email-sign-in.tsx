import { useEffect, useState } from 'preact/hooks';
import { type DoorbusterError, newKey } from '../../src/client/index.js';
import { onSubmit } from '../common/forms.js';
import { inTab } from '../common/storage.js';
import { api, config, PATIENTLY } from './api.js';
import { loadExtras, useHost } from './host.js';
import { t } from './page-words.js';
import { signIn } from './session.js';
import { useAction } from './use-action.js';

/** Before this, the server would take a request for a repeat. */
const RESEND_MS = 31_000;

/** A phone may reload the page while its owner is reading their mail. */
export const awaitedAddress = () => inTab.get('code-for');

const focus = (input: HTMLInputElement | null) => input?.focus();

function explained(error: DoorbusterError): string {
  const text = t.signInProblems[error.reason ?? error.code];
  if (!text) throw error;
  return text;
}

export function EmailSignIn({ close }: { close(): void }) {
  const host = useHost();
  const [sent, setSent] = useState({ email: awaitedAddress(), isFresh: false });
  // With it, a code whose answer was lost works a second time.
  const [key] = useState(newKey);
  const { busy, callout, run, clear } = useAction();
  const { email } = sent;
  useEffect(() => {
    inTab.set('code-for', email);
    const timer = sent.isFresh && setTimeout(() => setSent({ email, isFresh: false }), RESEND_MS);
    return () => clearTimeout(timer || undefined);
  }, [sent]);

  async function solve(to: string): Promise<string> {
    const [extras, challenge] = await Promise.all([loadExtras(host), api.getSignInChallenge({ email: to }, PATIENTLY)]);
    return extras.solveChallenge(challenge);
  }
  async function send(to: string): Promise<string | undefined> {
    const needsChallenge = config.value?.signInChallenge;
    if (needsChallenge && !isSecureContext) return t.needsHttps;
    await api.sendSignInCode({ email: to, challenge: needsChallenge ? await solve(to) : undefined }, PATIENTLY);
    setSent({ email: to, isFresh: true });
    return undefined;
  }
  async function enter(to: string, code: string): Promise<void> {
    signIn((await api.signIn({ email: to, code }, { ...PATIENTLY, key })).token);
    close();
  }
  function startAgain() {
    clear();
    setSent({ email: null, isFresh: false });
  }
  const submit = onSubmit((fields) =>
    run(() => (email ? enter(email, fields.code ?? '') : send(fields.email?.trim() ?? '')).catch(explained)),
  );

  return (
    <form class="stack" onSubmit={submit}>
      <p class="muted">{email ? t.codeSent(email) : t.emailHint}</p>
      {email ? (
        <label key="code">
          <span>{t.code}</span>
          <input name="code" required maxLength={20} inputMode="numeric" autocomplete="one-time-code" ref={focus} />
        </label>
      ) : (
        <label key="email">
          <span>{t.details.email}</span>
          <input
            name="email"
            required
            maxLength={254}
            inputMode="email"
            autocomplete="email"
            autocapitalize="none"
            spellcheck={false}
          />
        </label>
      )}
      <p role="status" class="callout">
        {callout?.text}
      </p>
      <div class="row">
        <button type="submit" class="primary" aria-disabled={busy}>
          {email ? t.signIn : t.sendCode}
        </button>
        <button type="button" onClick={close}>
          {t.close}
        </button>
      </div>
      {email && (
        <div class="row spread">
          <button
            type="button"
            class="plain"
            disabled={sent.isFresh}
            onClick={() => run(() => send(email).catch(explained))}
          >
            {t.sendAgain}
          </button>
          <button type="button" class="plain" onClick={startAgain}>
            {t.otherAddress}
          </button>
        </div>
      )}
    </form>
  );
}
