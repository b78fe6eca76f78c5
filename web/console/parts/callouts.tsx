import { Dialog } from '../../common/dialog.js';
import { Store, useStore } from '../../common/store.js';
import { staleReads } from '../use-read.js';
import { t } from '../words/index.js';
import { showTime } from '../zone.js';

const SHOWN_MS = 6000;

export const Alert = ({ children: text }: { children?: string | undefined }) =>
  text ? (
    <p role="alert" class="callout bad">
      {text}
    </p>
  ) : null;

const news = new Store('');
let timer: number | undefined;

/** Says that a change was made. It stays through a move to another place. */
export function tell(text: string): void {
  news.set(text);
  clearTimeout(timer);
  timer = window.setTimeout(() => news.set(''), SHOWN_MS);
}

const question = new Store<{ text: string; label: string; answer(isYes: boolean): void } | null>(null);

export function agrees(text: string, label: string): Promise<boolean> {
  question.value?.answer(false);
  return new Promise((resolve) => {
    function answer(isYes: boolean) {
      question.set(null);
      resolve(isYes);
    }
    question.set({ text, label, answer });
  });
}

/** Ends a change that the operator has thought better of. */
export class Declined extends Error {}

/** All that is shown over the page. */
export function Callouts() {
  const asked = useStore(question);
  const times = [...useStore(staleReads).values()];
  return (
    <>
      <div class="over">
        {times.length > 0 && (
          <Alert>
            {t(
              'The server does not answer. What you see is from {0}.',
              showTime(new Date(Math.min(...times)).toISOString()),
            )}
          </Alert>
        )}
        <p role="status" class="callout good">
          {useStore(news)}
        </p>
      </div>
      {asked && (
        <Dialog title={t('Are you sure?')} onClose={() => asked.answer(false)}>
          <div class="stack">
            <p class="callout">{asked.text}</p>
            <div class="row">
              <button type="button" onClick={() => asked.answer(false)}>
                {t('Back')}
              </button>
              <button type="button" class="primary" onClick={() => asked.answer(true)}>
                {asked.label}
              </button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
