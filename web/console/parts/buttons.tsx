import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { type CallOptions, newKey } from '../../../src/client/index.js';
import { Dialog } from '../../common/dialog.js';
import { type Fields, onSubmit } from '../../common/forms.js';
import { useAction } from '../use-action.js';
import { type Failure, whyNotChanged } from '../words/explain.js';
import { t } from '../words/index.js';
import { Alert, tell } from './callouts.js';
import { Field } from './fields.js';

interface ConfirmProps {
  label: string;
  /** `key` is the same for every press until the dialog closes. A text that it returns is shown in place of "Done". */
  act(fields: Fields, key: string): Promise<unknown>;
  children?: ComponentChildren;
}

/** A button whose change is made only after a second look. */
export function Confirm({ label, ...rest }: ConfirmProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && <ConfirmDialog label={label} {...rest} close={() => setOpen(false)} />}
    </>
  );
}

function ConfirmDialog({ label, act, children, close }: ConfirmProps & { close(): void }) {
  const [key] = useState(newKey);
  const { busy, error, run } = useAction();
  async function submit(fields: Fields) {
    const said = await act(fields, key);
    tell(typeof said === 'string' ? said : t('Done.'));
    close();
  }
  return (
    <Dialog title={label} onClose={close}>
      <form class="stack" onSubmit={onSubmit((fields) => run(() => submit(fields)))}>
        {children}
        <Alert>{error}</Alert>
        <div class="row">
          <button type="submit" class="primary" aria-disabled={busy}>
            {label}
          </button>
          <button type="button" onClick={close}>
            {t('Back')}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

interface PauseProps {
  isPaused: boolean;
  set(paused: boolean, options: CallOptions): Promise<unknown>;
}

/** Two buttons that keep their places and always work, so that neither a second click nor an old state can undo a stop. */
export function PauseButtons({ isPaused, set }: PauseProps) {
  const wanted = useRef(isPaused);
  const [error, setError] = useState<string>();
  async function press(paused: boolean) {
    wanted.current = paused;
    setError(undefined);
    // A Resume is not repeated, since a colleague may have paused meanwhile.
    const failure = await set(paused, paused ? {} : { patienceMs: 0 }).then(
      () => undefined,
      (cause: Failure) => cause,
    );
    if (wanted.current === paused)
      return failure ? setError(whyNotChanged(failure)) : tell(paused ? t('Paused.') : t('Resumed.'));
    // This Resume may have arrived after the Pause that was pressed later.
    if (!paused) await press(true);
  }
  return (
    <>
      <span class="row switch">
        <button type="button" class={isPaused ? 'muted' : 'stop'} onClick={() => press(true)}>
          {t('Pause')}
        </button>
        <button type="button" class={isPaused ? 'primary' : 'muted'} onClick={() => press(false)}>
          {t('Resume')}
        </button>
      </span>
      <Alert>{error}</Alert>
    </>
  );
}

/** Shows a secret that the server gives only once. */
export function ShownOnce({ title, secret, onClose }: { title: string; secret: string; onClose(): void }) {
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack">
        <Field
          label={t('Copy it now. It is not shown again.')}
          readOnly
          value={secret}
          onFocus={(event) => event.currentTarget.select()}
        />
        <div>
          <button type="button" onClick={onClose}>
            {t('Close')}
          </button>
        </div>
      </div>
    </Dialog>
  );
}

/** The second click of a double click would land on whatever the first has put under the pointer. */
export function ignoreDoubleClicks(): void {
  function ignore(event: MouseEvent) {
    const pressed = (event.target as Element).closest('a, button');
    if (event.detail < 2 || !pressed || pressed.closest('[data-repeats]')) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener('click', ignore, true);
}
