import { useState } from 'preact/hooks';
import type { Standing } from '../../src/client/index.js';
import { Dialog } from '../common/dialog.js';
import { endHandOff, isHandingOff, startHandOff } from './hand-off.js';
import type { Buyer } from './session.js';
import { useAction } from './use-action.js';
import { providerName, t } from './words.js';

/** Tells a buyer inside WeChat, before they win, that they will have to pay in another browser, and takes them there. */
export function PayElsewhere({ buyer, standing }: { buyer: Buyer; standing: Standing }) {
  const { payWith, payElsewhereWith } = standing;
  const { busy, notice, run } = useAction();
  const [isOpen, setOpen] = useState(isHandingOff);
  if (payElsewhereWith.length === 0 || payWith.includes('wechat')) return null;

  function close() {
    endHandOff();
    setOpen(false);
  }
  const names = payElsewhereWith.map(providerName);
  return (
    <section class="card stack">
      <p class="notice">{notice?.text ?? t.notInWeChat(names)}</p>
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
    </section>
  );
}
