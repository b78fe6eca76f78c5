import { useState } from 'preact/hooks';
import { Dialog } from '../common/dialog.js';
import type { Buyer } from './buyer.js';
import { endHandOff, isHandingOff, startHandOff } from './hand-off.js';
import { t } from './page-words.js';
import { useAction } from './use-action.js';

export function GoElsewhere({ buyer }: { buyer: Buyer }) {
  const { busy, callout, run } = useAction();
  const [isOpen, setOpen] = useState(isHandingOff);

  function close() {
    endHandOff();
    setOpen(false);
  }
  return (
    <>
      {callout && <p class="callout">{callout.text}</p>}
      <button type="button" aria-disabled={busy} onClick={() => run(() => startHandOff(buyer))}>
        {t.goElsewhere}
      </button>
      {isOpen && (
        <Dialog title={t.goElsewhere} onClose={close}>
          <div class="stack">
            <p>{t.howToGoElsewhere}</p>
            <label>
              <span>{t.orCopy}</span>
              <input readOnly value={location.href} onFocus={({ currentTarget }) => currentTarget.select()} />
            </label>
            <button type="button" onClick={close}>
              {t.close}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
