import { useState } from 'preact/hooks';
import { Dialog } from '../common/dialog.js';
import { t } from './words.js';

/** A button for what cannot be undone. It asks first. */
export function GiveUp({ label, question, act }: { label: string; question: string; act(): unknown }) {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  function agree() {
    close();
    act();
  }
  return (
    <>
      <button type="button" class="plain" onClick={() => setAsking(true)}>
        {label}
      </button>
      {isAsking && (
        <Dialog title={question} onClose={close}>
          <div class="row">
            <button type="button" class="primary" onClick={close}>
              {t.keep}
            </button>
            <button type="button" onClick={agree}>
              {label}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
